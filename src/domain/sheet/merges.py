"""Merged cells, which a file stores as one cell with empty ones under it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence, Set
from operator import attrgetter

from domain.cells import faults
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

    def fill(self, block: Block, columns: Sequence[Column], blank: Set[int]) -> None:
        """Some row of the block must not be blank."""
        last = next(row for row in reversed(range(len(block.numbers))) if row not in blank)
        for column in columns:
            matters = column.field.kind is not Kind.NUMBER or column.field.need is Need.CELL
            if matters and column.empty and (spans := self._spans(column, blank)):
                self._fill(block, column, spans)
            self._above[column] = block.numbers[last], column.tokens[last], block.decode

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
            start, end = bisect_left(numbers, span.first_row), bisect_right(numbers, span.last_row)
            if start < end:
                top = tokens[start] if numbers[start] == span.first_row else self._carried(column, span, tokens[start])
                if column.field.kind is Kind.NUMBER and top not in empty:
                    column.define(top := _COVERED, faults.MERGED)
                tokens[start:end] = [top if token in empty else token for token in tokens[start:end]]
            if span.last_row > numbers[-1]:
                break
            spans.popleft()
        column.take(tokens, block.decode)

    def _carried(self, column: Column, span: Merge, otherwise: Token) -> Token:
        """The value of a range that starts in an earlier block."""
        if column not in self._above or self._above[column][0] < span.first_row:
            return otherwise
        _, token, decode = self._above[column]
        # A token of this module's own is not one that the sheet can decode.
        if type(token) is object:
            return token if token is _COVERED else otherwise
        column.learn([token], decode)
        return token
