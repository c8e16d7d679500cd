"""Sheets in memory, from lists of rows."""

import re
from dataclasses import dataclass
from itertools import islice

from domain.workbook import HEAD_ROWS, Block, Merge, Row


def span(reference):
    """`"A2:B4"` as a `Merge`; columns go up to Z."""
    left, top, right, bottom = re.fullmatch(r"([A-Z])(\d+):([A-Z])(\d+)", reference).groups()
    return Merge(int(top), int(bottom), ord(left) - ord("A"), ord(right) - ord("A"))


@dataclass
class FakeSheet:
    """`rows[0]` is row 1; `None` and `""` are empty cells; `merged` has ranges such as `"A2:A4"`."""

    rows: list
    name: str = "Planilha1"
    position: int = 1
    hidden: bool = False
    date1904: bool = False
    merged: tuple = ()
    block_rows: int = 1000
    passes: int = 0
    """How many times the whole sheet was asked for, by `blocks` or by `merges`."""
    ended: bool = False

    def head(self):
        return list(islice((row for row in self._rows() if row.cells), HEAD_ROWS))

    def blocks(self, after):
        self.passes += 1
        rest = islice(self._rows(), after, None)
        while rows := list(islice(rest, self.block_rows)):
            # With its type in the token, True is not 1.
            columns = {
                column: [(type(cell := row.cells.get(column, "")), cell) for row in rows]
                for column in {column for row in rows for column in row.cells}
            }
            yield Block([row.number for row in rows], columns, lambda tokens: [cell for _, cell in tokens])
        self.ended = True

    def merges(self):
        self.passes += not self.ended
        return [span(reference) for reference in self.merged]

    def _rows(self):
        for number, row in enumerate(self.rows, 1):
            yield Row(number, {column: cell for column, cell in enumerate(row) if cell is not None and cell != ""})


def workbook(**tabs):
    """Sheets by name, in order, each from its rows."""
    return [FakeSheet(rows, name, position) for position, (name, rows) in enumerate(tabs.items(), 1)]
