"""Merged cells, which a file stores as one cell with empty ones under it."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from operator import attrgetter

from domain.cells import faults
from domain.header import Header
from domain.layouts.model import Kind, Need
from domain.sheet.column import Column, Decode
from domain.workbook import Block, Merge, Token

_COVERED = sentinel("_COVERED")
"""Stands for a required number that belongs to a row above."""


class MergedCells:
    """Gives a merged cell's value to the rows that it spans. It asks for the ranges only on meeting an empty cell."""

    def __init__(self, merges: Callable[[], Sequence[Merge]], header_row: int) -> None:
        self._merges = merges
        self._header_row = header_row
        self._ahead: defaultdict[int, deque[Merge]] | None = None
        self._above: dict[Column, tuple[int, Token, Decode]] = {}
        """The filled cells of the last row so far, for a range that goes on in the next block."""

    def fill(self, block: Block, columns: Sequence[Column], blank: Set[int]) -> None:
        """Some row of the block must not be blank."""
        last = next(row for row in reversed(range(len(block.numbers))) if row not in blank)
        for column in columns:
            matters = column.field.kind is not Kind.NUMBER or column.field.need is Need.CELL
            if matters and column.empty and (spans := self._spans(column, blank)):
                self._fill(block, column, spans)
        self._above = {
            column: (block.numbers[last], column.tokens[last], block.decode)
            for column in columns
            if column.tokens[last] not in column.empty
        }

    def _spans(self, column: Column, blank: Set[int]) -> deque[Merge] | None:
        if self._ahead is None:
            if column.rows(column.empty) <= blank:
                return None
            self._ahead = _by_column(self._merges(), self._header_row)
        return self._ahead[column.index]

    def _fill(self, block: Block, column: Column, spans: deque[Merge]) -> None:
        tokens, empty = list(column.tokens), column.empty
        for span, start, end in _crossing(spans, block.numbers):
            if start < end:
                for value in self._value(block, column, span, start):
                    tokens[start:end] = [value if token in empty else token for token in tokens[start:end]]
        column.take(tokens, block.decode)

    def _value(self, block: Block, column: Column, span: Merge, start: int) -> Iterator[Token]:
        """What the range gives to its rows from `start` on, if it has anything."""
        if column.field.kind is Kind.NUMBER:
            column.define(_COVERED, faults.MERGED)
            yield _COVERED
        elif start and block.numbers[start - 1] == span.first_row:
            yield column.tokens[start - 1]
        elif column in self._above and self._above[column][0] >= span.first_row:
            _, token, decode = self._above[column]
            column.learn([token], decode)
            yield token


class CoveredCells:
    """Excel empties the cells under a merged one. Apache POI and LibreOffice may leave their values there, unseen."""

    def __init__(self, merges: Sequence[Merge], header: Header) -> None:
        read = {column for column, *_ in header.places.values()}
        self.spans = _by_column((span for span in merges if span.first_column in read), header.row.number)
        self._shown: dict[int, tuple[Merge, str]] = {}

    def hidden(self, numbers: Sequence[int], columns: Sequence[Column]) -> Iterator[tuple[int, Column]]:
        """The cells of a block that would add to a sum, or that differ from what their range shows."""
        for column in columns:
            empty = column.field.default
            for span, start, end in _crossing(self.spans.get(column.index, deque()), numbers):
                if start and numbers[start - 1] == span.first_row:
                    self._shown[column.index] = span, column.values[start - 1]
                of, shown = self._shown.get(column.index, (None, empty))
                harmless = (empty, "0" if column.field.amount else shown if of is span else empty)
                yield from ((row, column) for row in range(start, end) if column.values[row] not in harmless)


def _by_column(merges: Iterable[Merge], header_row: int) -> defaultdict[int, deque[Merge]]:
    """The ranges that span rows of data, from the top."""
    spans: defaultdict[int, deque[Merge]] = defaultdict(deque)
    for span in sorted(merges, key=attrgetter("first_row")):
        if header_row < span.first_row < span.last_row:
            spans[span.first_column].append(span)
    return spans


def _crossing(spans: deque[Merge], numbers: Sequence[int]) -> Iterator[tuple[Merge, int, int]]:
    """Each range that a block reaches, and the slice of the block under its first row. Those that end are used up."""
    while spans and (span := spans[0]).first_row <= numbers[-1]:
        yield span, bisect_right(numbers, span.first_row), bisect_right(numbers, span.last_row)
        if span.last_row > numbers[-1]:
            break
        spans.popleft()
