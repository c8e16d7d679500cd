"""Zips and workbooks, in and out."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO

from adapters.workbooks import book, uploads
from adapters.workbooks.zips import MIB
from application.ports.workbooks import Entry
from domain.workbook import Sheet


class CalamineWorkbooks:
    """Streams sheets `slice_size` bytes of XML at a time. The files that it is given stay the caller's to close."""

    def __init__(self, slice_size: int = 2 * MIB) -> None:
        self._slice_size = slice_size

    @contextmanager
    def unpack(self, name: str, upload: IO[bytes]) -> Iterator[Sequence[Entry]]:
        yield uploads.files(name, upload)

    @contextmanager
    def open(self, content: IO[bytes]) -> Iterator[Sequence[Sheet]]:
        with ThreadPoolExecutor(1, "inflate") as thread:
            yield book.worksheets(content, self._slice_size, thread)
