"""Finding a layout's header among a sheet's first rows."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from domain.layouts.model import Field, Layout, Need
from domain.workbook import Cell, Merge, Row

_IGNORED = re.compile(r"(?<![a-z])r\$[^\w%]*$|[^\w%]|_")
_LONGEST = 1000


def header_key(text: str) -> str:
    """The form in which headers are compared: letters, digits and `%`, without a trailing `R$`."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text.replace("°", "º")).casefold())


def cell_key(cell: Cell) -> str:
    return header_key(cell) if isinstance(cell, str) and len(cell) < _LONGEST else ""


class Header(Struct, frozen=True):
    """A row, held against a layout."""

    layout: Layout
    row: Row
    """With the cells that are merged down into it."""
    places: Mapping[Field, Sequence[int]]
    """The columns in which each field was found."""
    above: tuple[Row, ...] = ()
    """The upper half of a header of two rows."""

    @property
    def missing(self) -> list[Field]:
        return [field for field in self.layout.fields if field.need is not Need.OPTIONAL and field not in self.places]

    @property
    def likeness(self) -> tuple[int, int]:
        return -len(self.missing), len(self.places)


def closest_header(rows: Sequence[Row], layout: Layout, merges: Callable[[], Sequence[Merge]] | None = None) -> Header:
    """The first row that has all the required columns; failing that, the one that lacks the fewest.

    Without `merges`, a header with nothing under it is taken to be merged down.
    """
    closest = Header(layout, Row(0, {}), {})
    for header in _candidates(rows, layout, merges):
        if not closest.missing:
            # The lower half of a header of two rows may name more columns than the upper one.
            lower = header.row.number == closest.row.number + 1 and header.likeness > closest.likeness
            return header if lower else closest
        if header.likeness > closest.likeness:
            closest = header
    if closest.places or not rows:
        return closest
    return Header(layout, max(rows, key=lambda row: sum(isinstance(cell, str) for cell in row.cells.values())), {})


def _candidates(rows: Sequence[Row], layout: Layout, merges: Callable[[], Sequence[Merge]] | None) -> Iterator[Header]:
    """The rows that name some field."""
    fields = {header_key(name): field for field in layout.sought for name in field.headers}
    fields.pop("", None)
    above = Row(0, {})
    for row in rows:
        if any(cell_key(cell) in fields for cell in row.cells.values()):
            upper: tuple[Row, ...] = ()
            overhead = {column: cell for column, cell in above.cells.items() if column not in row.cells}
            if row.number == above.number + 1 and any(cell_key(cell) in fields for cell in overhead.values()):
                if merges:
                    merged = {span.first_column for span in merges() if span.first_row < row.number <= span.last_row}
                    overhead = {column: cell for column, cell in overhead.items() if column in merged}
                row, upper = Row(row.number, {**overhead, **row.cells}), (above,) if overhead else ()
            places: dict[Field, list[int]] = {}
            for column in sorted(row.cells):
                if field := fields.get(cell_key(row.cells[column])):
                    places.setdefault(field, []).append(column)
            yield Header(layout, row, places, upper)
        above = row
