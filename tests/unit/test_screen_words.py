import datetime as dt
from decimal import Decimal

import pytest

from application.gaps import DayState, state_of
from application.queries.coverage import BranchDay, Cover
from entrypoints.web.screens import formats, labels

TODAY = dt.date(2025, 9, 10)
ROWS, SPANNED, NOTHING = Cover([1], 5), Cover([1], 0), Cover([], 0)


@pytest.mark.parametrize(
    ("vendas", "margem", "state"),
    [
        (ROWS, ROWS, DayState.COMPLETE),
        (ROWS, SPANNED, DayState.NO_MARGIN),
        (ROWS, NOTHING, DayState.NO_MARGIN),
        (SPANNED, ROWS, DayState.NO_SALES),
        (SPANNED, NOTHING, DayState.IDLE),
        (NOTHING, SPANNED, DayState.NO_SALES),
        (NOTHING, NOTHING, DayState.NO_FILE),
    ],
)
def test_a_day_lacks_something_only_once_it_is_past(vendas, margem, state):
    day = BranchDay("1", TODAY, vendas, margem, NOTHING)
    assert state_of(day, TODAY + dt.timedelta(1)) is state
    assert state_of(day, TODAY) is (state if state is DayState.COMPLETE else DayState.NOT_DUE)


def test_numbers_round_as_in_excel_and_a_share_never_rounds_up():
    assert formats.number(Decimal("1234.5")) == "1.235"
    assert formats.number(Decimal("-0.001"), 2) == "0,00"
    assert formats.percent(Decimal("99999"), 100_000) == "99,9%"
    assert formats.percent(Decimal(1), 0) == "—"


@pytest.mark.parametrize(
    ("table", "column", "value", "label", "shown"),
    [
        ("bi_movimento", "valorTotal", Decimal("12345678901234.123456"), "Valor Total", "12.345.678.901.234,123456"),
        ("bi_movimento", "margem", Decimal("1E+3"), "Margem", "1.000,00"),
        ("bi_movimento", "nota", "12345678901", "Nota", "12345678901"),
        ("bi_cliente", "documento", "11222333000181", "CNPJ/CPF", "11.222.333/0001-81"),
        ("bi_meta", "periodo", dt.date(2025, 9, 1), "Período", "09/2025"),
        ("bi_posto", "produtos", [{"tancagemM3": Decimal("7.5")}], "Produtos", "Tancagem (m³): 7,50"),
    ],
)
def test_a_stored_value_is_shown_as_its_sheet_would(table, column, value, label, shown):
    assert (labels.column_label(column, table), labels.cell(value, column, table)) == (label, shown)


def test_messages_lose_their_internal_names():
    assert labels.plain("META_FERNANDO (bi_movimento)") == "Metas por vendedor (Vendas e margens)"
