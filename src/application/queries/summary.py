"""Volume, revenue and margin, against the goals."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum, auto
from typing import Protocol

from msgspec import Struct

from application.queries.tables import Period


class Dimension(StrEnum):
    DIA = auto()
    MES = auto()
    FILIAL = auto()
    VENDEDOR = auto()
    PRODUTO = auto()
    CLIENTE = auto()
    CFOP = auto()


class Figures(Struct, frozen=True, kw_only=True, rename="camel"):
    """Net of returns."""

    volume: Decimal
    receita: Decimal
    margem: Decimal | None
    """`None` where no row has a margin loaded."""
    receita_com_margem: Decimal
    """The revenue of the rows that have a margin: what to divide `margem` by."""
    fracao_com_margem: Decimal | None
    """From 0 to 1, the share of the revenue that has a margin, a return weighing as a sale. `None` with no revenue."""
    meta: Decimal | None
    """By month and by seller: the whole volume goal of each month that the period touches."""


class SummaryItem(Figures, frozen=True, kw_only=True, rename="camel"):
    chave: str | None
    """`2025-09-05`, `2025-09`, or a code. `None` for rows that have none, and for a goal known only by name."""
    nome: str | None


class Summary(Struct, frozen=True):
    itens: list[SummaryItem]
    """Days and months in order, without those that have neither rows nor goal; the rest by revenue, largest first."""
    total: Figures


class Summaries(Protocol):
    def summary(self, period: Period, by: Dimension) -> Summary: ...

    def latest_day(self) -> dt.date | None:
        """The last day that has a row in `bi_movimento`."""
