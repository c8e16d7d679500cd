"""Merged cells, which a file stores as one cell with empty ones under it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import product
from operator import attrgetter

from domain.cells import faults
from domain.header import Header
from domain.layouts.model import Kind, Need
from domain.sheet.column import Column, Decode
from domain.workbook import Block, Merge, Token

_COVERED: Token = object()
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
            self._ahead = defaultdict(deque)
            for span in sorted(self._merges(), key=attrgetter("first_row")):
                if self._header_row < span.first_row < span.last_row:
                    self._ahead[span.first_column].append(span)
        return self._ahead[column.index]

    def _fill(self, block: Block, column: Column, spans: deque[Merge]) -> None:
        numbers, tokens, empty = block.numbers, list(column.tokens), column.empty
        while spans and (span := spans[0]).first_row <= numbers[-1]:
            start, end = bisect_right(numbers, span.first_row), bisect_right(numbers, span.last_row)
            if start < end:
                for value in self._value(block, column, span, start):
                    tokens[start:end] = [value if token in empty else token for token in tokens[start:end]]
            if span.last_row > numbers[-1]:
                break
            spans.popleft()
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


class CoveredNumbers:
    """Excel empties the cells under a merged one. Apache POI and LibreOffice may leave their values there, unseen."""

    def __init__(self, merges: Sequence[Merge], header: Header) -> None:
        numeric = {column for field, (column, *_) in header.places.items() if field.kind is Kind.NUMBER}
        self.spans: dict[int, list[Merge]] = {}
        for span in sorted(merges, key=attrgetter("last_row")):
            if span.first_column in numeric and header.row.number < span.first_row < span.last_row:
                self.spans.setdefault(span.first_column, []).append(span)

    def filled(self, numbers: Sequence[int], columns: Sequence[Column]) -> Iterator[tuple[int, Column]]:
        """The cells of a block that would add to a sum."""
        merged = [(column, self.spans[column.index]) for column in columns if column.index in self.spans]
        for (row, number), (column, spans) in product(enumerate(numbers), merged):
            at = bisect_left(spans, number, key=attrgetter("last_row"))
            if at < len(spans) and spans[at].first_row < number and column.values[row] not in ("", "0"):
                yield row, column
