"""The rows of the data tables, and their history."""

import datetime as dt
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import Any, Protocol
from uuid import UUID

from msgspec import Struct

from domain.errors import Codigo, Refusal
from domain.layouts import DATA_TABLES

READABLE = {name.removeprefix("bi_"): table for name, table in DATA_TABLES.items()}
"""The data tables, by the names that they have in a route."""

type Row = dict[str, Any]
"""By camelCase column: `id`, the table's own columns, `processamentoId`. Numbers are `Decimal`, never `float`."""


class Period(Struct, frozen=True):
    """Both ends are included, and either may be open."""

    de: dt.date | None = None
    ate: dt.date | None = None

    def __post_init__(self) -> None:
        if self.de and self.ate and self.de > self.ate:
            raise Refusal(Codigo.REQUISICAO_INVALIDA, "A data inicial (de) não pode ser posterior à final (ate).")


class Selection(Struct, frozen=True):
    """Rows of one table. A filter that the table has no column for is refused."""

    table: str
    """A name in `DATA_TABLES`."""
    period: Period = Period()
    filial: str | None = None


class RowPage(Struct, frozen=True, rename="camel"):
    itens: list[Row]
    proximo_cursor: str | None


class ChangeKind(StrEnum):
    INSERCAO = "INSERCAO"
    ALTERACAO = "ALTERACAO"
    REMOCAO = "REMOCAO"


class Version(Struct, frozen=True, rename="camel"):
    """What a row became, and who made it so."""

    tipo_alteracao: ChangeKind
    ao_desfazer: bool
    """It came of undoing that upload, not of loading it."""
    processamento_id: int
    em: dt.datetime
    autor: str | None
    justificativa: str | None
    dados: Row | None
    """`None` once removed."""


class History(Struct, frozen=True):
    itens: list[Version]
    """Oldest first."""


class Tables(Protocol):
    """Rows come in the order of the natural key, date first. What cannot be answered raises `Refusal`."""

    def page(self, selection: Selection, limit: int, cursor: str | None = None) -> RowPage: ...

    def csv(self, selection: Selection) -> Generator[bytes]:
        """One snapshot as UTF-8, in chunks, the header first. It holds a connection until it ends or is closed."""

    def scan(self, selection: Selection) -> AbstractContextManager[tuple[list[str], Iterable[Sequence[Any]]]]:
        """One snapshot in flat memory: the header, and rows of text, `Decimal`, integers, dates and `None`."""

    def history(self, table: str, row_id: UUID) -> History: ...
