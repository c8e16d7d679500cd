"""Telling data from what people put around it: blank rows, notes, totals, repeated headers, cancellations."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from domain.cells import converters, faults
from domain.cells.numbers import Numbers
from domain.cells.words import shown
from domain.header import Header, cell_key
from domain.layouts.model import Field, Kind, Need
from domain.sheet.column import Column
from domain.sheet.merges import MergedCells
from domain.sheet.survey import survey
from domain.text import clean
from domain.workbook import Block, Cell, Sheet, Token

_MEMO_BYTES = 12 * 2**20
_UNSURE = sentinel("_UNSURE")

_START = r"^[^\w\n]*+"
_TOTAL_WORD = r"(?P<total>(?:sub[- ]?)?tota(?:l|is)(?![^\W_]))"
_TOTAL = re.compile(_START + _TOTAL_WORD, re.I)
_IN_NO_CODE = r"(?![-./_]\w)"
"""TOTAL-10 may be a product's code, while TOTAL/MÊS is no seller."""
_SUBTOTAL = r"(?P<subtotal>.* total[^\w\n]*+$)"
_PROSE = re.compile(r"[^\W\d]{2}\S*+ ")
_CANCELLED = re.compile(_START + "(?P<cancelled>cancelad)", re.I | re.M)


class Sifted(Struct, frozen=True):
    """The rows of a block that are not plain data, by their index in it."""

    block: Block
    stray: Set[int]
    """They have something, but no key cell; or nothing but a note."""
    totals: Set[int]
    skipped: Set[int]
    """Those, the blank rows and the repeats of the header."""
    cancelled: Set[int]


class Sieve:
    """One pass over a sheet. After each block, `columns` hold its values."""

    def __init__(self, sheet: Sheet, header: Header, today: dt.date) -> None:
        self._sheet = sheet
        self._header = header
        self._titles: dict[int, set[str]] = {column: {""} for column, *_ in header.places.values()}
        self._block = Block((), {}, lambda _: ())
        self.numbers = Numbers(lambda seen: survey(sheet, header, self._block, seen))
        by_kind = converters(today, self.numbers, date1904=sheet.date1904)
        self.columns = [
            Column(field, index, by_kind[field.kind], lenient=header.layout.public, signs=self._signs(field, index))
            for field, (index, *_) in header.places.items()
        ]
        for row in (*header.above, header.row):
            for column in self._titles.keys() & row.cells.keys():
                self._titles[column].add(cell_key(row.cells[column]))
        self._keys = [column for column in self.columns if column.field.column in header.layout.table.key]
        self._others = [column for column in self.columns if column not in self._keys]
        self._above: dict[Column, str] = {}

    def __iter__(self) -> Iterator[Sifted]:
        merged = MergedCells(self._sheet.merges, self._header.row.number)
        for block in filter(attrgetter("numbers"), self._sheet.blocks(self._header.row.number)):
            self._block = block
            self._trim()
            for column in self._keys:
                column.read(block)
            keyless = set.intersection(*(column.rows(column.empty) for column in self._keys))
            blank = keyless - self._having(keyless, _is_filled)
            if len(blank) < len(block.numbers):
                for column in self._others:
                    column.read(block)
                merged.fill(block, self.columns, blank)
                yield self._sift(blank, keyless - blank)
                self._above = {column: column.values[-1] for column in self._keys}

    def _trim(self) -> None:
        """A column that is varied, or that outgrows the budget, is remembered for one block only."""
        for column in filter(attrgetter("varied"), self.columns):
            column.forget()
        while sum(column.weight for column in self.columns) > _MEMO_BYTES:
            heaviest = max(self.columns, key=attrgetter("weight"))
            heaviest.varied = True
            heaviest.forget()

    def _sift(self, blank: Set[int], keyless: Set[int]) -> Sifted:
        """The `keyless` rows have no key cell of their own, though merged cells may have given them some."""
        gaps = Counter(chain.from_iterable(column.rows(column.empty) - blank for column in self._keys))
        repeats = self._repeats(self._signed("title") - blank)
        sparse = {row for row, empty in gaps.items() if empty >= min(2, len(self._keys))}
        maybe_sums = keyless & gaps.keys()
        totals = self._signed("total") | self._having(sparse | maybe_sums, _says_total) | set(self._subtotals(gaps))
        totals = totals - repeats - blank
        stray = ({row for row in sparse if gaps[row] == len(self._keys)} | self._notes(blank, gaps)) - totals - repeats
        skipped = repeats | totals | stray | blank
        self._refuse_defaults(maybe_sums - skipped)
        return Sifted(self._block, stray, totals, skipped, self._signed("cancelled") - skipped)

    def _refuse_defaults(self, rows: Set[int]) -> None:
        """A default would make a goal or a quota of what may be the sum of those above."""
        for column in self._keys:
            if column.field.default and (empty := rows & column.rows(column.empty)):
                column.define(_UNSURE, faults.SUM_OR_DEFAULT)
                tokens = [_UNSURE if row in empty else token for row, token in enumerate(column.tokens)]
                column.take(tokens, self._block.decode)

    def _signs(self, field: Field, index: int) -> re.Pattern[str] | None:
        if field.column not in self._header.layout.table.key:
            return _CANCELLED if field is self._header.layout.situation else None
        words = re.findall(r"\w+", str(self._header.row.cells[index]))
        title = r"\W*".join(words)
        total = _TOTAL_WORD + _IN_NO_CODE * (field.kind is Kind.CODE)
        return re.compile(rf"{_START}(?:(?P<title>{title}[^\w\n]*$)|{total}|{_SUBTOTAL})", re.I | re.M)

    def _signed(self, sign: str) -> set[int]:
        return set().union(*(column.rows(column.signed[sign]) for column in self.columns))

    def _subtotals(self, gaps: Counter[int]) -> Iterator[int]:
        """Excel's own subtotals put the word last, as in "Ana Total". But so does the goal "Volume Total".

        It is one if the other key cells are empty, or if it follows the rows that it names. A column with a
        default holds categories, of which one may well be named after another.
        """
        for column in self._keys:
            for row in column.rows(column.signed["subtotal"]):
                above = column.values[row - 1] if row else self._above.get(column)
                follows = column.values[row] == f"{above} TOTAL" and not column.field.default
                if follows or gaps[row] >= min(2, len(self._keys) - 1):
                    yield row

    def _notes(self, blank: Set[int], gaps: Counter[int]) -> set[int]:
        """Rows with nothing but a few words, such as a footer, which is usually in the first column: a key's."""
        required = [column for column in self._others if column.field.need is Need.CELL]
        rows = set.intersection(*(column.rows(column.empty) for column in required)) - blank if required else set()
        # Keys that merged cells gave count as the row's own.
        rows = {row for row in rows if gaps[row] >= len(self._keys) - 1}
        filled = {token: cell for token, cell in self._decoded(rows).items() if _is_filled(cell)}
        contents = {
            row: [filled[each[row]] for each in self._block.columns.values() if each[row] in filled] for row in rows
        }
        return {row for row, cells in contents.items() if len(cells) == 1 and _PROSE.search(shown(cells[0])[:100])}

    def _repeats(self, rows: Set[int]) -> set[int]:
        """Column for column: under the same names in another order, the values would land in the wrong place."""
        keys = {token: cell_key(cell) for token, cell in self._decoded(rows).items() if isinstance(cell, str)}
        columns = [(tokens, self._titles[at]) for at, tokens in self._block.columns.items() if at in self._titles]
        return {row for row in rows if all(keys.get(tokens[row]) in titles for tokens, titles in columns)}

    def _having(self, rows: Set[int], test: Callable[[Cell], bool]) -> set[int]:
        """Those of the rows with a cell that passes the test, in any column, read or not."""
        cells = self._decoded(rows)
        passed = {token for token, cell in cells.items() if test(cell)}
        columns = self._block.columns.values() if passed else ()
        return {row for tokens in columns for row in rows if tokens[row] in passed}

    def _decoded(self, rows: Set[int]) -> dict[Token, Cell]:
        tokens = list(set().union(*(map(column.__getitem__, rows) for column in self._block.columns.values())))
        return dict(zip(tokens, self._block.decode(tokens), strict=True)) if tokens else {}


def _is_filled(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(clean(cell))


def _says_total(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.match(cell.strip()))
