"""A workbook as the rules see it: sheets that hand over their cells a block at a time, by column."""

import datetime as dt
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

HEAD_ROWS = 30
"""Detection and the search for a header look at this many non-empty rows."""


class Broken(Struct, frozen=True):
    """A cell that has no value to give: an error such as `#N/A`, or a formula that was never calculated."""

    error: str | None
    """`None` for the formula."""


type Cell = str | float | int | bool | dt.date | dt.datetime | dt.time | dt.timedelta | Broken
"""An empty cell is `""`."""

type Token = Hashable
"""Stands for a cell that is not decoded yet. Within a sheet, equal tokens are equal cells.

Columns repeat themselves, so each distinct cell is decoded and checked once instead of once per row.
"""


class Row(Struct, frozen=True):
    number: int
    """Excel's own, from 1."""
    cells: Mapping[int, Cell]
    """The non-empty cells, by column; A is 0."""


class Block(Struct, frozen=True):
    """Consecutive rows of a sheet. Empty rows may be among them or left out."""

    numbers: Sequence[int]
    columns: Mapping[int, Sequence[Token]]
    """One token per row. A column that is absent is empty in these rows."""
    decode: Callable[[Sequence[Token]], Sequence[Cell]]
    """A call has a fixed cost, so it is given many tokens at once."""


class Merge(Struct, frozen=True):
    """A merged range, bounds included."""

    first_row: int
    last_row: int
    first_column: int
    last_column: int


class Sheet(Protocol):
    """Each method raises `Refusal` (`arquivo_malformado`, `limite_excedido`) if the sheet cannot be read."""

    @property
    def name(self) -> str: ...

    @property
    def position(self) -> int:
        """Among all the workbook's tabs, from 1."""

    @property
    def hidden(self) -> bool: ...

    @property
    def date1904(self) -> bool:
        """Whether a bare serial counts its days from 1904."""

    def head(self) -> Sequence[Row]:
        """The first `HEAD_ROWS` non-empty rows, at a cost that does not follow the sheet's size."""

    def blocks(self, after: int) -> Iterator[Block]:
        """The rows numbered above `after`, in order. Each call is a pass of its own."""

    def merges(self) -> Sequence[Merge]:
        """They are stored after the rows, so they cost a pass over the sheet, unless one has ended already."""
