"""Only differences are written, inside the scope, with their audit."""

from decimal import Decimal

import pytest

from adapters.postgres.jobs import PostgresJobs
from adapters.workbooks import CalamineWorkbooks
from domain.errors import ClaimLost
from domain.tipo import TipoArquivo as Tipo
from tests.contract.warehouse.books import LINE, SALES, book, counts, day, invoices, margin, sales, snapshot
from tests.fakes.workbooks import FakeSheet
from tests.support.loader import Loader
from tests.support.planilhas import workbook

ANA, BIA = "11222333000181", "52998224725"


def load_sales(loader, *rows, **options):
    return loader.load(sales(*rows, **options), tipo=Tipo.RELATORIO18)


def test_a_revision_inserts_updates_and_removes_and_keeps_ids(loader):
    load_sales(loader, *invoices(1, day(1), [1, 2, 3]))
    first, ids = loader.last_id, dict(loader.rows("bi_movimento", "nota, id"))

    outcome = load_sales(loader, *invoices(1, day(1), [1, 4]), *invoices(1, day(1), [2], value=150))

    assert counts(outcome, "bi_movimento") == (1, 1, 1)
    assert loader.rows("bi_movimento", "nota, valor_total, processamento_id") == [
        ("1", 100, first),
        ("2", 150, loader.last_id),
        ("4", 100, loader.last_id),
    ]
    assert dict(loader.rows("bi_movimento", "nota, id"))["2"] == ids["2"]
    audit = "nota, id, valor_total, tipo_alteracao, atualizado_por, processamento_id, alterado_por_processamento_id"
    assert loader.rows("bi_movimento_audit", audit) == [
        ("2", ids["2"], 100, "ALTERACAO", "SISTEMA", first, loader.last_id),
        ("3", ids["3"], 100, "REMOCAO", "SISTEMA", first, loader.last_id),
    ]


def test_replication_sees_only_what_changed(loader):
    def replicated():
        messages = loader.sql(
            "SELECT chr(get_byte(data, 0)) AS kind FROM pg_logical_slot_get_binary_changes("
            "'phones', NULL, NULL, 'proto_version', '1', 'publication_names', 'powersync')"
        )
        return sorted(message["kind"] for message in messages if message["kind"] in "IUD")

    rows = invoices(1, day(1), range(1, 51))
    costs = margin(*((*row, 90, 10) for row in rows))
    load_sales(loader, *rows)
    loader.load(costs, tipo=Tipo.MARGEM_DIA)
    loader.sql("SELECT pg_create_logical_replication_slot('phones', 'pgoutput')")
    try:
        assert load_sales(loader, *rows).linhas_efetivas == 0
        assert loader.load(costs, tipo=Tipo.MARGEM_DIA).linhas_efetivas == 0
        assert replicated() == []

        load_sales(loader, *rows[2:], *invoices(1, day(1), [2, 51], value=7))
        assert replicated() == ["D", "I", "U"]
    finally:
        loader.sql("SELECT pg_drop_replication_slot('phones')")


def test_the_scope_is_each_branch_from_its_first_to_its_last_day(loader):
    load_sales(loader, *(row for filial in (1, 2, 3) for n in range(1, 6) for row in invoices(filial, day(n), [n])))

    load_sales(loader, *invoices(1, day(2), [2]), *invoices(1, day(4), [4]), *invoices(2, day(5), [9]))

    kept = loader.rows("bi_movimento", "filial, nota")
    assert [" ".join(nota for of, nota in kept if of == filial) for filial in "123"] == [
        "1 2 4 5",
        "1 2 3 4 9",
        "1 2 3 4 5",
    ]


def test_a_cancelled_row_is_removed_and_still_extends_the_scope(loader):
    load_sales(loader, *invoices(1, day(1), [1]), *invoices(1, day(2), [2, 3]))

    outcome = load_sales(
        loader, (1, day(1), 1, 1, 10, 100, ""), (1, day(2), 2, 1, 10, 100, "Cancelada"), extra=["Situação"]
    )

    assert (outcome.registros_processados, outcome.linhas_ignoradas) == (2, 1)
    assert loader.rows("bi_movimento", "nota") == [("1",)]


def test_a_column_that_a_sheet_lacks_keeps_what_is_stored_and_an_empty_cell_erases(loader):
    load_sales(loader, *((1, day(n), n, 1, 10, 100, "ABC1D23") for n in (1, 2)), extra=["Placa"])
    [without] = sales((1, day(1), 1, 1, 10, 150))
    [emptied] = sales((1, day(2), 2, 1, 10, 100, ""), extra=["Placa"], name="Outra", position=2)

    loader.load([without, emptied], tipo=Tipo.RELATORIO18)

    assert loader.rows("bi_movimento", "nota, valor_total, placa") == [("1", 150, "ABC1D23"), ("2", 100, None)]


def test_names_take_the_last_filled_value_and_are_never_erased(loader):
    def customers(*rows):
        lines = [
            [1, day(1), n, 1, 10, 100, document, name, "", city] for n, (document, name, city) in enumerate(rows, 1)
        ]
        return loader.load(book([*SALES, "Cidade"], lines, block_rows=2), tipo=Tipo.RELATORIO18)

    customers(
        (ANA, "Velho", "Curitiba"), (BIA, "Posto \\N 'B' 100%", ""), (ANA, "Novo", ""), (ANA, "", ""), ("", "X", "")
    )
    outcome = customers((ANA, "", "Londrina"))

    assert counts(outcome, "bi_cliente") == (0, 1, 0)
    assert loader.rows("bi_cliente", "documento, nome, municipio") == [
        (ANA, "Novo", "Londrina"),
        (BIA, "Posto \\N 'B' 100%", None),
    ]


def test_codes_with_quotes_and_backslashes_stay_text(loader):
    odd = "A'\\\"%S{,}"
    load_sales(loader, (odd, day(1), odd, 1, 10, 100), (odd, day(1), odd, 2, 10, 100))
    loader.receive(sales((odd, day(1), odd, 1, 10, 100)), Tipo.RELATORIO18, status="ERRO")

    loader.reprocess(loader.last_id, remover=False)

    assert loader.rows("bi_movimento", "filial, nota, produto_codigo") == [(odd, odd, "1")]


def test_rows_of_the_minimum_date_are_counted_skipped_and_in_no_scope(loader):
    load_sales(loader, *invoices(1, day(11, 8), [1]))

    outcome = load_sales(loader, *invoices(1, day(10, 8), [2]), *invoices(1, day(12, 8), [3]))

    assert (outcome.status, outcome.registros_processados, outcome.linhas_ignoradas) == ("SUCESSO", 2, 1)
    assert (outcome.periodo_inicial, outcome.periodo_final) == (day(10, 8), day(12, 8))
    assert loader.rows("bi_movimento", "nota") == [("1",), ("3",)]


@pytest.mark.parametrize(("rows", "reason"), [([], "não tem linhas"), (invoices(1, day(10, 8), [1]), "data mínima")])
def test_a_workbook_with_nothing_to_say_is_ignored(loader, rows, reason):
    load_sales(loader, *invoices(1, day(1), [1]))
    before = snapshot(loader)

    outcome = load_sales(loader, *rows)

    assert (outcome.status, outcome.erro_codigo) == ("IGNORADO", None)
    assert reason in outcome.erro_mensagem
    assert snapshot(loader) == before


def test_a_bad_cell_after_rows_were_copied_leaves_nothing(loader):
    before = snapshot(loader)

    outcome = load_sales(loader, *invoices(1, day(1), range(1, 9)), (1, day(2), 9, 1, "dez", 100), block_rows=2)

    assert (outcome.status, outcome.erro_codigo, outcome.tabelas) == ("ERRO", "celulas_invalidas", {})
    assert snapshot(loader) == before
    assert loader.rows("xls_processamento", "status") == [("ERRO",)]
    assert loader.rows("xls_escopo", "fonte") == []


def test_a_claim_that_is_lost_while_reading_writes_nothing(loader):
    class Stolen(FakeSheet):
        def blocks(self, after):
            yield from super().blocks(after)
            loader.sql("UPDATE xls_processamento SET posse = gen_random_uuid()")

    before = snapshot(loader)
    workbook = [Stolen(sales(*invoices(1, day(1), [1]))[0].rows)]
    loader.receive(workbook, Tipo.RELATORIO18)

    with pytest.raises(ClaimLost):
        loader.use_case.run(PostgresJobs(loader.database).claim(), workbook)

    assert snapshot(loader) == before


def test_margin_is_shared_by_quantity_and_disagreements_are_counted(loader):
    load_sales(loader, *((1, day(1), 1, 1, 1, 10),) * 3, (1, day(1), 2, 1, 5, 10), (1, day(2), 3, 1, 5, 10))
    lines = [(1, day(1), 1, 1, 3, 30, 20, 10, ""), (1, day(1), 2, 1, 6, 10, 8, 2, 1), (1, day(1), 9, 1, 1, 1, 1, 0, "")]

    outcome = loader.load(margin(*lines, extra=["Frete"]), tipo=Tipo.MARGEM_DIA)

    assert loader.rows("bi_movimento", "nota, sequencia, margem, frete") == [
        ("1", 1, Decimal("3.333334"), None),
        ("1", 2, Decimal("3.333333"), None),
        ("1", 3, Decimal("3.333333"), None),
        ("2", 1, 2, 1),
        ("3", 1, None, None),
    ]
    assert [(problem.codigo, problem.mensagem[-2:]) for problem in outcome.problemas] == [
        ("notas_so_na_margem", "1."),
        ("quantidades_divergentes", "1."),
    ]
    assert list(outcome.tabelas) == ["bi_movimento"]


def test_the_inventory_speaks_only_for_the_days_that_it_lists(loader):
    def consolidated(*stock):
        header = [*LINE[:2], "Cód. Produto", "Estoque", "Custo Unitário"]
        sheets = [*margin((1, day(1), 1, 1, 1, 1, 1, 0)), *book(header, stock, name="Estoque", position=2)]
        return loader.load(sheets, tipo=Tipo.MARGEM_CONSOLIDADA)

    consolidated(*((1, day(n), product, 5, 4) for n in (1, 2, 3) for product in "AB"))
    outcome = consolidated((1, day(1), "A", 5, 4), (1, day(3), "A", 6, 4))

    assert counts(outcome, "bi_custo_inventario") == (0, 1, 2)
    assert [(date.day, product) for date, product in loader.rows("bi_custo_inventario", "data, produto_codigo")] == [
        (1, "A"),
        (2, "A"),
        (2, "B"),
        (3, "A"),
    ]


def test_a_dry_run_gives_the_totals_to_hold_against_the_erp(loader):
    outcome = loader.rehearse(sales((1, day(1), 1, 1, 10, 0.1), (1, day(1), 2, 1, 5, 0.2)), tipo=Tipo.RELATORIO18)

    assert outcome.totais == {"quantidade": 15, "valor_total": Decimal("0.3")}


def test_a_workbook_with_a_bad_cell_has_no_totals(loader):
    loader = Loader(loader.database, CalamineWorkbooks(slice_size=200))
    rows = [["Período", "Vendedor", "Meta"], *(["09/2025", f"V{n}", 1] for n in range(20)), ["09/2025", "Ana", "x"]]

    outcome = loader.rehearse(workbook(rows), tipo=Tipo.META)

    assert (outcome.erro_codigo, outcome.totais) == ("celulas_invalidas", {})
