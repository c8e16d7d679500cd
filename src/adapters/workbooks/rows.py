"""Splits a sheet's XML into one token per cell, by column, without decoding any.

A token is the cell's XML after its `r=`, such as ` s="1"><v>45901</v></c>`, with any formula cut down to `<f/>`;
an absent cell is `None`. One regular expression splits a slice that it matches from end to end, as it does what
Excel and most exporters write. Any other slice goes through a real parser, which gives tokens of the same form.
"""

import operator
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from msgspec import Struct

from adapters.workbooks.faults import damaged
from adapters.workbooks.markup import Parser
from domain.workbook import Merge

_MAX_ROW = 10**9
_MAX_SHAPE = 256
_MAX_CELLS = 1 << 20
"""In one grid, absent ones included."""

_ROW = rb'<row(?:[^<>]{0,200}? r="([0-9]{1,9})"|(?![^<]*\sr\s*=))[^<]*+(?:%s</row>|(?<=/>))'
# No text matches two of the alternatives, so a row that fails does not backtrack through their combinations.
_TOKEN = (
    rb"([^<]*+(?:<v[^<]*+</v></c>|<is><t[^<]*+</t></is></c>|(?<=/>)"
    rb"|<f/><v[^<]*+</v></c>|(?:<f/>|)(?:<v ?/>|<is><t ?/></is>|)</c>"
    rb"|<is><r>(?:<(?!/?(?:c|is|row)\b)[^<]*+){0,200}</is></c>))"
)
_CELL = rb'(?:<c r="%s\1"' + _TOKEN + rb"|)"
_PLAIN_CELL = rb'<c r="%s\1"([^/]*+/v></c>)'
"""One that is there and has just a value, which is matched in half the time."""
_NEXT_CELL = rb'(?:<c(?=(?: [st]="\w*+")*+ ?/?>)' + _TOKEN + rb"|(?=</row>))"
"""One with no `r=`, as Power BI writes them: its place in the row is its column."""
_LETTERS = re.compile(rb'<c(?: [st]="\w*+")*+ r="([A-Z]{1,3})[0-9]')
_REWRITES = {
    re.compile(rb"<f[ >][^<]*+(?:</f>|)"): b"<f/>",
    re.compile(rb">\s++<(?!/[tv]\b)"): b"><",
    re.compile(rb'<c( [st]="\w*+"(?: [st]="\w*+"|))( r="\w++")'): rb"<c\2\1",
}
"""Formulas, indentation and a late `r=`. Each costs a pass, so it waits until a sheet has shown the need."""
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")
_CONTENT = re.compile(rb"<is>.*</is>", re.DOTALL), re.compile(rb"<v[ >].*</v>", re.DOTALL)


class Grid(Struct, frozen=True):
    numbers: list[int]
    columns: dict[int, list[bytes | None]]


def grids(chunks: Iterable[bytes], at_end: Callable[[list[Merge]], None] | None = None) -> Iterator[Grid]:
    """All the rows, in order. `at_end` is given the merged ranges, which come after them."""
    parser, shape = _SheetParser(), _Shape()
    for data in parser.slices(chunks):
        if (plain := parser.plain(data)) and (grid := shape.split(plain, parser.last)):
            parser.advance(grid.numbers)
            yield grid
        else:
            parser.feed(data)
            yield from parser.take()
    parser.finish()
    if at_end:
        at_end(parser.merges)
    yield from parser.take()


def merges(chunks: Iterable[bytes]) -> list[Merge]:
    parser = _MergeParser()
    for data in parser.slices(chunks):
        plain = parser.plain(data)
        if not (plain and plain.endswith(b"</row>") and b"sheetData" not in plain):
            parser.feed(data)
    parser.finish()
    return parser.merges


class _Shape:
    """The columns that the rows have had so far, as a pattern that matches one row."""

    def __init__(self) -> None:
        self._letters: set[bytes] = set()
        self._cells: dict[int, bytes] = {}
        self._rewrites: list[re.Pattern[bytes]] = []
        self._mixed: set[int] = set()
        """The columns that have had a cell which is not plain."""
        self._quick: re.Pattern[bytes] | None = None
        self._recent: deque[list[bytes | None]] = deque(maxlen=2)
        """Outlives the grids, so that tokens are freed in the order they were made and memory is reused in sequence."""

    def split(self, data: bytes, last: int) -> Grid | None:
        """`last` is the number of the row before these."""
        if not data.endswith(b"</row>"):
            return None
        if self._quick and (grid := self._match(self._quick, data, last)):
            return grid
        grid = self._match(self._row, data, last) if self._cells else None
        if grid := grid or (self._match(self._row, data, last) if self._learn(data) else None):
            self._quicken(grid)
        return grid

    def _quicken(self, grid: Grid) -> None:
        """Bets that the columns which have had only plain cells will go on so."""
        plain = {_column(name.decode()): _PLAIN_CELL % name for name in self._letters}
        for column in self._cells.keys() - self._mixed:
            tokens = b"".join(filter(None, grid.columns.get(column, ())))
            if not tokens.count(b"</v></c>") * 2 == tokens.count(b"/") == len(grid.numbers) * 2:
                self._mixed.add(column)
        cells = (cell if at in self._mixed else plain.get(at, cell) for at, cell in self._cells.items())
        self._quick = re.compile(_ROW % b"".join(cells))

    def _learn(self, data: bytes) -> bool:
        if letters := set(_LETTERS.findall(data)):
            self._letters = letters if len(letters | self._letters) > _MAX_SHAPE else letters | self._letters
            cells = {_column(name.decode()): _CELL % name for name in self._letters}
        else:
            cells = dict.fromkeys(range(max(row.count(b"<c") for row in data.split(b"</row>"))), _NEXT_CELL)
        rewrites = [pattern for pattern in _REWRITES if pattern in self._rewrites or pattern.search(data)]
        if len(cells) > _MAX_SHAPE or (cells, rewrites) == (self._cells, self._rewrites):
            return False
        self._cells, self._rewrites = dict(sorted(cells.items())), rewrites
        self._row, self._quick = re.compile(_ROW % b"".join(self._cells.values())), None
        return True

    def _match(self, row: re.Pattern[bytes], data: bytes, last: int) -> Grid | None:
        for pattern in self._rewrites:
            data = pattern.sub(_REWRITES[pattern], data)
        # For each row: what lies before it, its number and its cells. So a column is a stride of one flat list.
        stride = len(self._cells) + 2
        flat = row.split(data, _MAX_CELLS // stride)
        if b"".join(flat[::stride]).strip():
            return None
        self._recent.append(flat)
        if all(stated := flat[1::stride]):
            numbers = list(map(int, stated))
        else:
            _, *numbers = accumulate(stated, lambda before, own: int(own or before + 1), initial=last)
        columns = {column: flat[at::stride] for at, column in enumerate(self._cells, 2)}
        return Grid(numbers, {at: tokens for at, tokens in columns.items() if any(tokens)})


class _MergeParser(Parser):
    item = "row"

    def __init__(self) -> None:
        super().__init__()
        self.merges: list[Merge] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "mergeCell":
            rows, columns = zip(*map(_position, attributes["ref"].split(":")), strict=True)
            self.merges.append(Merge(min(rows), max(rows), min(columns), max(columns)))


class _SheetParser(_MergeParser):
    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[int, dict[int, bytes]]] = []
        self.last = 0
        self._number: int | None = None
        self._cells: dict[int, bytes] = {}
        self._column = -1
        self._opening = b""

    def advance(self, numbers: Sequence[int]) -> None:
        if not all(map(operator.lt, [self.last, *numbers], [*numbers, _MAX_ROW], strict=True)):
            raise damaged()
        self.last = numbers[-1]

    def take(self) -> Iterator[Grid]:
        rows, self._rows = [(number, cells) for number, cells in self._rows if cells], []
        height = _MAX_CELLS // (len({at for _, cells in rows for at in cells}) + 1)
        for first in range(0, len(rows), height):
            some = rows[first : first + height]
            used = sorted({at for _, cells in some for at in cells})
            yield Grid([number for number, _ in some], {at: [cells.get(at) for _, cells in some] for at in used})

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if not self.path and name != "worksheet":
            raise damaged()
        if name == "c" and self.path[1:] == ["sheetData", "row"]:
            self._start_cell(attributes)
        elif name == "row" and self.path[1:] == ["sheetData"]:
            self._number = int(attributes["r"]) if "r" in attributes else None
            self._cells, self._column = {}, -1
        elif name in ("c", "row") and not {"anchor", "extLst"}.intersection(self.path):
            # Out of place, it would be data left out. Only a drawing's anchor or an extension has such names too.
            raise damaged()
        else:
            super().start(name, attributes)

    def _start_cell(self, attributes: dict[str, str]) -> None:
        self._column += 1
        if "r" in attributes:
            number, self._column = _position(attributes["r"])
            if self._number not in (None, number):
                raise damaged()
            self._number = number
        style, kind = attributes.get("s", "").strip(), attributes.get("t", "n")
        if self._column in self._cells or self._column > _column("ZZZ") or not (style + kind).isalnum():
            raise damaged()
        self._opening = f' s="{style}" t="{kind}">'.encode()
        self.copy()

    def copied(self, content: bytes) -> None:
        value = _CONTENT[0].search(content) or _CONTENT[1].search(content)
        formula = b"<f/>" if b"</f>" in content else b""
        self._cells[self._column] = b"%s%s%s</c>" % (self._opening, formula, value[0] if value else b"")

    def end(self, name: str) -> None:
        if name == "row" and self.path[1:] == ["sheetData"]:
            self.advance([self.last + 1 if self._number is None else self._number])
            self._rows.append((self.last, self._cells))


def _position(reference: str) -> tuple[int, int]:
    match = _REFERENCE.fullmatch(reference)
    if not match:
        raise damaged()
    return int(match[2]), _column(match[1].upper())


@cache
def _column(letters: str) -> int:
    """A is 0."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
