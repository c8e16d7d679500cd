"""The summary, on PostgreSQL, against sums worked out by hand."""

import datetime as dt
from decimal import Decimal
from itertools import count

import pytest

from adapters.postgres.bi.summary import PostgresSummaries
from application.queries.summary import Dimension
from application.queries.tables import Period
from tests.e2e.bi.stored import insert

SEP, OCT, NOV = "2025-09-01", "2025-10-01", "2025-11-01"


class Books:
    def __init__(self, connection, summaries):
        self.connection, self.summaries, self.invoices = connection, summaries, count()
        connection.execute(
            "INSERT INTO xls_execucao VALUES (1, 1, 'META', 1, 1, 'SISTEMA'), (2, 2, 'META_FERNANDO', 2, 2, 'SISTEMA')"
        )

    def sale(self, volume, revenue, margin=None, **more):
        row = {"filial": "1", "data": SEP, "nota": str(next(self.invoices)), "produto_codigo": "P", "sequencia": 1}
        cost = None if margin is None else Decimal(revenue) - Decimal(margin)
        amounts = {"quantidade": volume, "valor_total": revenue, "margem": margin, "custo_total": cost}
        insert(self.connection, "bi_movimento", **row | amounts | more)

    def seller(self, code, name):
        insert(self.connection, "bi_vendedor", codigo=code, nome=name)

    def goal(self, name, value, month=SEP, **more):
        row = {"periodo": month, "vendedor": name, "tipo_meta": "VOLUME", "valor": value}
        insert(self.connection, "bi_meta", **row | more)

    def summary(self, by, de=None, ate=None):
        return self.summaries.summary(Period(*(day and dt.date.fromisoformat(day) for day in (de, ate))), Dimension(by))

    def lines(self, by, fields, **period):
        return [tuple(getattr(item, name) for name in fields.split()) for item in self.summary(by, **period).itens]


@pytest.fixture
def books(database):
    with database.connection() as connection:
        yield Books(connection, PostgresSummaries(database))


def test_a_return_is_subtracted_once_however_it_was_exported(books):
    books.sale(1000, 5000, 300, cfop="5655")
    books.sale(100, 500, 30, cfop="1662")
    books.sale(-100, -500, -30, cfop="2662")
    books.sale(10, 50, -4, cfop="3.211")
    books.sale(-10, -50, 4, cfop="1202")
    books.sale(-1, -5, -1, cfop="6655")
    books.sale(2, 7, 1)
    assert books.lines("cfop", "chave volume receita margem") == [
        ("5655", 1000, 5000, 300),
        (None, 2, 7, 1),
        ("6655", -1, -5, -1),
        ("1202", -10, -50, 4),
        ("3.211", -10, -50, 4),
        ("1662", -100, -500, -30),
        ("2662", -100, -500, -30),
    ]
    total = books.summary("mes").total
    assert (total.volume, total.receita, total.margem, total.fracao_com_margem) == (781, 3902, 248, 1)


def test_a_missing_margin_is_not_zero_and_its_share_stays_a_share(books):
    books.sale(1, "300.10", 30)
    books.sale(1, "900.30")
    books.sale(1, 100, data="2025-09-02")
    books.sale(1, 100, 0, data="2025-09-03")
    books.sale(1, 100, data="2025-09-03", cfop="1662")
    books.sale(1, 0, data="2025-09-04")
    assert books.lines("dia", "chave receita margem receita_com_margem fracao_com_margem meta") == [
        (SEP, Decimal("1200.4"), 30, Decimal("300.1"), Decimal("0.25"), None),
        ("2025-09-02", 100, None, 0, 0, None),
        ("2025-09-03", 0, 0, 100, Decimal("0.5"), None),
        ("2025-09-04", 0, None, 0, None, None),
    ]
    assert books.summaries.latest_day() == dt.date(2025, 9, 4)


def test_codes_get_their_names_and_keep_their_sums_without_one(books):
    insert(books.connection, "bi_produto", codigo="P", nome="Diesel")
    insert(books.connection, "bi_cliente", documento="1", nome="Posto Ipê")
    books.sale(1, 10, cliente_documento="1")
    books.sale(1, 20, produto_codigo="Q", filial="2")
    assert books.lines("produto", "chave nome receita") == [("Q", None, 20), ("P", "Diesel", 10)]
    assert books.lines("cliente", "chave nome receita") == [(None, None, 20), ("1", "Posto Ipê", 10)]
    assert books.lines("filial", "chave nome receita") == [("2", None, 20), ("1", None, 10)]


def test_each_goal_counts_once_and_none_is_lost(books):
    for code, name in {"1": "Ana Lúcia", "2": "joão  da conceição", "3": "Davi", "4": "DAVI", "5": "Eva"}.items():
        books.seller(code, name)
    for code, revenue in [("1", 40), ("1", 40), ("2", 30), ("3", 20), ("4", 10), (None, 5)]:
        books.sale(1, revenue, vendedor_codigo=code)
    books.goal("ANINHA", 100, vendedor_codigo="1")
    books.goal("ANINHA", 7777, vendedor_codigo="1", tipo_meta="MARGEM")
    books.goal("JOAO DA CONCEICAO", 200)
    books.goal("DAVI", 300)
    books.goal("EVA", 400)
    books.goal("NOVATO", 500, vendedor_codigo="9")
    assert books.lines("vendedor", "chave nome volume meta") == [
        ("1", "Ana Lúcia", 2, 100),
        ("2", "joão  da conceição", 1, 200),
        ("3", "Davi", 1, None),
        ("4", "DAVI", 1, None),
        (None, None, 1, None),
        (None, "DAVI", 0, 300),
        ("5", "Eva", 0, 400),
        ("9", "NOVATO", 0, 500),
    ]
    assert books.summary("vendedor").total == books.summary("mes").total
    assert books.lines("mes", "chave volume meta") == [("2025-09", 6, 1500)]


def test_the_later_source_replaces_a_goal_that_it_spells_differently(books):
    books.seller("1", "Ana Lúcia")
    books.goal("ANA LUCIA", 100)
    books.goal("ANA", 120, vendedor_codigo="1", execucao_id=2)
    assert books.lines("vendedor", "chave meta") == [("1", 120)]
    assert books.lines("mes", "chave meta") == [("2025-09", 120)]


def test_part_of_a_month_is_held_against_its_whole_goal(books):
    for month, value in {"2025-08-01": 1, SEP: 10, OCT: 100, NOV: 1000}.items():
        books.goal("ANA", value, month)
    for day in ("2025-09-14", "2025-09-15", "2025-10-03"):
        books.sale(1, 1, data=day)
    period = {"de": "2025-09-15", "ate": "2025-10-02"}
    assert books.lines("mes", "chave volume meta", **period) == [("2025-09", 1, 10), ("2025-10", 0, 100)]
    assert books.lines("vendedor", "nome meta", **period) == [(None, None), ("ANA", 110)]


def test_nothing_sums_to_nothing(books):
    summary = books.summary("vendedor")
    assert (summary.itens, summary.total.receita, summary.total.margem, summary.total.meta) == ([], 0, None, None)
    assert books.summaries.latest_day() is None
