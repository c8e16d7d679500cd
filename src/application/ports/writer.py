"""Writing workbooks for people to open."""

import datetime as dt
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import Enum, auto
from typing import IO, Protocol

from msgspec import Struct

type Value = str | int | float | Decimal | bool | dt.date | None
"""A cell has the type of its value: text is never a formula, a link or a number."""


class Style(Enum):
    """How a column is shown, and how Excel takes what is typed into it later."""

    GENERAL = auto()
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()
    MONTH = auto()


class Column(Struct, frozen=True):
    header: str
    style: Style = Style.GENERAL


class Tab(Struct, frozen=True):
    title: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[Value]] = ()


class WorkbookWriter(Protocol):
    def write(self, file: IO[bytes], tabs: Iterable[Tab]) -> None:
        """In memory that does not follow the rows, and with the same bytes for the same rows.

        Rows that do not fit in a sheet continue on `title (2)`, under the same header.
        """
