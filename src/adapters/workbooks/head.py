"""The first rows of a sheet. The API reads them in its own process, so what they may cost is capped."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from adapters.workbooks import rows
from adapters.workbooks.cells import Decoder
from adapters.workbooks.faults import oversized
from adapters.workbooks.strings import SharedStrings
from adapters.workbooks.zips import MIB
from domain.workbook import HEAD_ROWS, Row

SLICE = 64 * 1024
MAX_BYTES = 32 * MIB
MAX_CPU_SECONDS = 15.0

_CELL_BYTES = 16
_REMEMBERED = 1_000
"""How many blank tokens, and how long a one."""


class Heads:
    """Reads the heads of one workbook, which share one allowance."""

    def __init__(self, decoder: Decoder, strings: SharedStrings) -> None:
        self._decode = partial(decoder.decode, partial(strings.peek, self._check))
        self._bytes_left = MAX_BYTES
        self._seconds_left = MAX_CPU_SECONDS
        self._deadline = 0.0

    def read(self, chunks: Iterable[bytes]) -> list[Row]:
        self._deadline = time.thread_time() + self._seconds_left
        try:
            return list(islice(self._filled(chunks), HEAD_ROWS))
        finally:
            self._seconds_left = self._deadline - time.thread_time()

    def _filled(self, chunks: Iterable[bytes]) -> Iterator[Row]:
        # A sheet may be formatted down to its last row, with a few kinds of blank cell.
        blank: set[bytes | None] = {None}
        for grid in rows.grids(self._checked(chunks)):
            tokens = list(set().union(*grid.columns.values()) - blank)
            filled = {token: cell for token, cell in zip(tokens, self._decode(tokens), strict=True) if cell != ""}
            if len(blank) < _REMEMBERED:
                blank.update(token for token in tokens if token not in filled and len(token or b"") < _REMEMBERED)
            for place, number in enumerate(grid.numbers if filled else ()):
                if row := {at: filled[column[place]] for at, column in grid.columns.items() if column[place] in filled}:
                    self._bytes_left -= sum(_CELL_BYTES + len(str(cell)) for cell in row.values())
                    self._check()
                    yield Row(number, row)

    def _checked(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self._check()
            yield chunk

    def _check(self) -> None:
        if self._bytes_left < 0 or time.thread_time() > self._deadline:
            raise oversized("conteúdo ou formatação demais nas primeiras linhas")
