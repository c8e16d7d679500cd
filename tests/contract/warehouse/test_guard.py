"""The removal guard, and an administrator's two answers to it."""

import pytest

from domain.tipo import TipoArquivo as Tipo
from tests.contract.warehouse.books import book, counts, day, invoices, margin, sales, snapshot


def errors(outcome):
    return [problem for problem in outcome.problemas if problem.gravidade == "ERRO"]


def days(filial, listed):
    """`listed` has the number of invoices of each day."""
    return [row for n, count in enumerate(listed, 1) for row in invoices(filial, day(n), range(1, count + 1))]


@pytest.mark.parametrize(
    ("stored", "listed", "stopped_at"),
    [
        pytest.param([20], [10], [], id="10 rows"),
        pytest.param([110], [99], [], id="10%"),
        pytest.param([109], [98], ["no período de 01/09/2025 a 01/09/2025", "em 01/09/2025"], id="more than both"),
        pytest.param([100, 11, 100], [100, 0, 100], ["em 02/09/2025"], id="one day of many"),
        pytest.param([10, 10, 10], [6, 6, 6], ["no período de 01/09/2025 a 03/09/2025"], id="a little each day"),
    ],
)
def test_the_thresholds_hold_per_branch(loader, stored, listed, stopped_at):
    other_branch = days(2, [500])
    loader.load(sales(*days(1, stored), *other_branch), tipo=Tipo.RELATORIO18)
    before = snapshot(loader)

    outcome = loader.load(sales(*days(1, listed), *other_branch), tipo=Tipo.RELATORIO18)

    assert [problem.mensagem.split(":")[0] for problem in errors(outcome)] == [f"Filial 1, {at}" for at in stopped_at]
    assert outcome.erro_codigo == ("remocao_em_massa" if stopped_at else None)
    assert (snapshot(loader) == before) == bool(stopped_at)


def test_it_lists_the_rows_that_would_go(loader):
    loader.load(sales(*days(1, [12])), tipo=Tipo.RELATORIO18)

    outcome = loader.load(sales(*days(1, [1])), tipo=Tipo.RELATORIO18)

    listed = {problem.valor for problem in outcome.problemas if problem.codigo == "linha_seria_removida"}
    assert listed == {f"Filial 1, Data 01/09/2025, Nota {n}, Cód. Produto 1" for n in range(2, 13)}
    assert outcome.avisos == 0


def test_new_days_do_not_dilute_the_count(loader):
    loader.load(sales(*days(1, [10, 10])), tipo=Tipo.RELATORIO18)

    outcome = loader.load(sales(*days(1, [4, 4, 300]), block_rows=8), tipo=Tipo.RELATORIO18)

    assert outcome.erro_codigo == "remocao_em_massa"
    assert "12 linhas" in outcome.erro_mensagem


@pytest.mark.parametrize(("remover", "expected", "left"), [(True, (0, 1, 29), 1), (False, (0, 1, 0), 30)])
def test_an_administrator_applies_it_with_or_without_the_removals(loader, remover, expected, left):
    loader.load(sales(*days(1, [30])), tipo=Tipo.RELATORIO18)
    assert loader.load(sales(*invoices(1, day(1), [1], value=5)), tipo=Tipo.RELATORIO18).status == "ERRO"

    outcome = loader.reprocess(loader.last_id, remover=remover)

    assert counts(outcome, "bi_movimento") == expected
    assert len(loader.rows("bi_movimento", "id")) == left
    assert set(loader.rows("bi_movimento_audit", "atualizado_por, justificativa")) == {
        ("admin@example.com", "Conferido")
    }


def test_a_filtered_report_does_not_wipe_what_the_margin_listed(loader):
    loader.load(margin(*((*row, 1, 1) for row in days(1, [30]))), tipo=Tipo.MARGEM_DIA)

    assert loader.load(sales(*days(1, [2])), tipo=Tipo.RELATORIO18).erro_codigo == "remocao_em_massa"


def test_the_margin_source_is_guarded_though_no_row_of_the_table_would_go(loader):
    loader.load(sales(*days(1, [30])), tipo=Tipo.RELATORIO18)
    loader.load(margin(*((*row, 1, 1) for row in days(1, [30]))), tipo=Tipo.MARGEM_DIA)

    outcome = loader.load(margin(*((*row, 1, 1) for row in days(1, [2]))), tipo=Tipo.MARGEM_DIA)

    assert outcome.erro_codigo == "remocao_em_massa"


@pytest.mark.parametrize(
    ("stored", "listed", "stopped"), [(5, 3, False), (5, 2, True), (30, 27, False), (29, 26, True)]
)
def test_goals_are_guarded_by_month(loader, stored, listed, stopped):
    def goals(count):
        rows = [("09/2025", f"Vendedor {n}", 1) for n in range(count)]
        return loader.load(book(["Período", "Vendedor", "Meta"], rows), tipo=Tipo.META)

    goals(stored)

    expected = [f"Mês 09/2025: 3 de {stored} linhas seriam removidas."] if stopped else []
    assert [problem.mensagem for problem in errors(goals(listed))] == expected
