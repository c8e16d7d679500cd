"""An older workbook never undoes a newer one; and an undo gives it its turn."""

import pytest

from domain.errors import Refusal
from domain.tipo import TipoArquivo as Tipo
from tests.contract.warehouse.books import SALES, book, counts, day, invoices, margin, sales, snapshot

ANA, BIA, CAR = "11222333000181", "11444777000161", "45723174000110"


def goals(*rows):
    return book(["Período", "Vendedor", "Meta"], [("09/2025", *row) for row in rows])


def seller_goals(*rows):
    return book(["Período", "Vendedor", "Tipo de meta", "Meta"], [("09/2025", *row) for row in rows])


def stations(*rows):
    return book(["CNPJ", "Razão Social", "UF", "Vinculação a Distribuidor"], [(*row, "") for row in rows])


def named(date, *customers):
    return book(SALES, [(1, date, n, 1, 1, 1, *customer, "") for n, customer in enumerate(customers, 1)])


def stored_goals(loader):
    return loader.rows("bi_meta", "vendedor, tipo_meta, valor")


def test_a_workbook_that_is_wholly_outranked_is_ignored_naming_the_other(loader):
    old = loader.receive(sales(*invoices(1, day(1), [1], value=1)), Tipo.RELATORIO18, status="ERRO")
    loader.load(sales(*invoices(1, day(1), [1], value=2)), tipo=Tipo.RELATORIO18)

    outcome = loader.reprocess(old)

    assert (outcome.status, outcome.linhas_ignoradas) == ("IGNORADO", 1)
    assert f"processamento {loader.last_id}" in outcome.erro_mensagem
    assert loader.rows("bi_movimento", "valor_total") == [(2,)]


def test_each_goal_tipo_removes_only_its_own_rows(loader):
    loader.load(goals(("Ana", 1), ("Bia", 1), ("Caio", 1)), tipo=Tipo.META)
    by_seller = [("Ana", "Receita", 5), ("Ana", "Margem", 5), ("Bia", "Volume", 5), ("Davi", "Receita", 5)]
    loader.load(seller_goals(*by_seller), tipo=Tipo.META_FERNANDO)

    loader.load(goals(("Ana", 1)), tipo=Tipo.META)
    loader.load(seller_goals(("Ana", "Receita", 5), ("Bia", "Receita", 5)), tipo=Tipo.META_FERNANDO)

    assert stored_goals(loader) == [
        ("ANA", "RECEITA", 5),
        ("ANA", "VOLUME", 1),
        ("BIA", "RECEITA", 5),
        ("BIA", "VOLUME", 5),
        ("DAVI", "RECEITA", 5),
    ]


@pytest.mark.parametrize("later", [100, 300], ids=["listed as it was", "changed"])
def test_a_late_goal_yields_to_a_later_upload_of_the_other_tipo(loader, later):
    loader.load(goals(("Ana", 100)), tipo=Tipo.META)
    old = loader.receive(goals(("Ana", 200), ("Bia", 200)), Tipo.META, status="ERRO")
    loader.load(seller_goals(("Ana", "Volume", later)), tipo=Tipo.META_FERNANDO)

    assert loader.reprocess(old).linhas_ignoradas == 1
    assert stored_goals(loader) == [("ANA", "VOLUME", later), ("BIA", "VOLUME", 200)]


def test_a_month_counts_if_it_ends_after_the_minimum_date(loader):
    rows = [("07/2025", "Ana", 1), ("08/2025", "Ana", 2)]

    outcome = loader.load(book(["Mês", "Vendedor", "Meta"], rows), tipo=Tipo.META)

    assert (outcome.linhas_ignoradas, outcome.periodo_inicial, outcome.periodo_final) == (1, day(1, 7), day(31, 8))
    assert loader.rows("bi_meta", "periodo") == [(day(1, 8),)]


def test_quotas_are_replaced_by_month_and_polo(loader):
    def quotas(*rows):
        lines = [(month, polo, product, 1) for month, polo, product in rows]
        return loader.load(book(["Período", "Polo", "Produto", "Cota"], lines), tipo=Tipo.COTA_PETROBRAS)

    quotas(("09/2025", "Sul", "A"), ("09/2025", "Sul", "B"), ("09/2025", "Norte", "B"), ("10/2025", "Sul", "B"))

    assert counts(quotas(("09/2025", "Sul", "A")), "bi_cota_petrobras") == (0, 0, 1)


def test_a_late_register_inserts_what_is_missing_and_updates_only_where_no_later_one_has_been(loader):
    loader.load(stations((CAR, "Primeiro", "RJ")), tipo=Tipo.POSTOS)
    late = stations((ANA, "Velho", "PB"), (BIA, "Velho", "PB"), (CAR, "Velho", "RJ"))
    old = loader.receive(late, Tipo.POSTOS, status="ERRO")
    loader.load(stations((ANA, "Novo", "PB")), tipo=Tipo.POSTOS)

    outcome = loader.reprocess(old)

    assert (counts(outcome, "bi_posto"), outcome.linhas_ignoradas) == ((1, 1, 0), 1)
    assert loader.rows("bi_posto", "cnpj, razao_social") == [(ANA, "Novo"), (BIA, "Velho"), (CAR, "Velho")]


def test_a_late_register_does_not_move_a_station_back(loader):
    old = loader.receive(stations((ANA, "Velho", "PB")), Tipo.POSTOS, status="ERRO")
    loader.load(stations((ANA, "Novo", "RJ")), tipo=Tipo.POSTOS)

    loader.reprocess(old)

    assert loader.rows("bi_posto", "razao_social, uf") == [("Novo", "RJ")]


def test_a_late_report_adds_names_and_changes_none(loader):
    old = loader.receive(named(day(1), (ANA, "Velho"), (BIA, "Velho")), Tipo.RELATORIO18, status="ERRO")
    loader.load(named(day(2), (ANA, "Novo")), tipo=Tipo.RELATORIO18)

    loader.reprocess(old)

    assert loader.rows("bi_cliente", "documento, nome") == [(ANA, "Novo"), (BIA, "Velho")]


def test_an_undo_queues_again_what_the_upload_had_outranked(loader):
    wrong = margin((1, day(1), 1, 1, 1, 1, 9, 9), (1, day(2), 2, 1, 1, 1, 9, 9))
    loader.load(wrong, tipo=Tipo.MARGEM_CONSOLIDADA)
    consolidated = loader.last_id
    assert loader.load(margin((1, day(1), 1, 1, 1, 1, 1, 1)), tipo=Tipo.MARGEM_DIA).status == "IGNORADO"

    loader.undo(consolidated)
    loader.drain()

    assert loader.rows("bi_movimento", "nota, margem") == [("1", 1)]
    assert loader.rows("xls_processamento", "id, status, desfeito_em IS NOT NULL") == [
        (consolidated, "IGNORADO", True),
        (loader.last_id, "SUCESSO", False),
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            (sales(*invoices(1, day(1), [1])), Tipo.RELATORIO18),
            (margin((1, day(1), 1, 1, 1, 1, 1, 1)), Tipo.MARGEM_DIA),
        ),
        ((goals(("Ana", 1)), Tipo.META), (seller_goals(("Ana", "Receita", 1)), Tipo.META_FERNANDO)),
        ((stations((ANA, "A", "PB")), Tipo.POSTOS), (stations((ANA, "A", "RJ")), Tipo.POSTOS)),
    ],
    ids=["margin over sales", "one goal tipo over the other", "a station that moved"],
)
def test_an_undo_is_refused_while_a_later_run_overlaps_it(loader, first, second):
    earlier, later = loader.receive(*first), loader.receive(*second)
    loader.drain()

    with pytest.raises(Refusal) as refusal:
        loader.undo(earlier)
    assert refusal.value.codigo == "conflito"
    assert f"processamento {later}" in refusal.value.detail

    loader.undo(later)
    loader.undo(earlier)
    assert not any(snapshot(loader, skip={"bi_produto"}).values())


def test_a_later_run_elsewhere_does_not_stand_in_the_way(loader):
    earlier = loader.receive(sales(*invoices(1, day(1), [1])), Tipo.RELATORIO18)
    loader.load(sales(*invoices(2, day(1), [2])), tipo=Tipo.RELATORIO18)

    loader.undo(earlier)

    assert loader.rows("bi_movimento", "filial") == [("2",)]
    with pytest.raises(Refusal, match="não tem execução"):
        loader.undo(earlier)


def test_an_undo_restores_names_and_keeps_new_ones(loader):
    loader.load(named(day(1), (ANA, "Certo")), tipo=Tipo.RELATORIO18)
    loader.load(named(day(2), (ANA, "Errado"), (BIA, "Novo")), tipo=Tipo.RELATORIO18)

    loader.undo(loader.last_id)

    assert loader.rows("bi_cliente", "nome") == [("Certo",), ("Novo",)]


def shown(loader):
    """What the status routes say of each upload."""
    columns = "id, ordem, status, tempo_ms, linhas_efetivas, avisos, tabelas, erro_codigo, desfeito_em, problemas"
    return loader.sql(
        f"SELECT {columns} FROM xls_processamento JOIN xls_diagnostico ON processamento_id = id ORDER BY 1"
    )


def test_undoing_a_reapplied_upload_gives_it_back_its_earlier_run_and_rank(loader):
    first = loader.receive(sales(*invoices(1, day(1), [1], value=1), ("Total", "", "", "", 10, 1)), Tipo.RELATORIO18)
    loader.load(sales(*invoices(1, day(1), [1], value=2)), tipo=Tipo.RELATORIO18)
    before, places = snapshot(loader), shown(loader)

    loader.reapply(first)
    assert loader.rows("bi_movimento", "valor_total") == [(1,)]
    loader.undo(first)

    assert snapshot(loader) == before
    assert shown(loader) == places
    assert (places[0]["linhas_efetivas"], len(places[0]["problemas"])) == (2, 1)


def test_an_upload_that_is_undone_while_in_erro_cannot_be_reprocessed(loader):
    first = loader.receive(sales(*invoices(1, day(1), [1, 2])), Tipo.RELATORIO18)
    loader.load(sales(*invoices(1, day(1), range(1, 41))), tipo=Tipo.RELATORIO18)
    assert loader.reapply(first).erro_codigo == "remocao_em_massa"

    loader.undo(loader.last_id)
    loader.undo(first)

    undone = shown(loader)[0]
    assert (undone["status"], undone["erro_codigo"], undone["problemas"]) == ("IGNORADO", None, [])
    assert (undone["tabelas"]["bi_movimento"]["inseridas"], loader.rows("bi_movimento", "nota")) == (2, [])
