"""A table as a workbook."""

from collections.abc import Generator
from functools import partial
from itertools import takewhile
from tempfile import TemporaryFile
from threading import Event

from application.ports.writer import Column, Tab, WorkbookWriter
from application.queries.tables import Selection, Tables

_CHUNK_BYTES = 256 * 1024


class ExportWorkbook:
    def __init__(self, tables: Tables, writer: WorkbookWriter) -> None:
        self._tables = tables
        self._writer = writer

    def __call__(self, selection: Selection, abandoned: Event) -> Generator[bytes]:
        """A workbook is written whole before its first byte can go, so `abandoned` is how to stop that early."""
        with TemporaryFile() as file:
            with self._tables.scan(selection) as (header, rows):
                wanted = takewhile(lambda _: not abandoned.is_set(), rows)
                self._writer.write(file, [Tab(selection.table, [Column(name) for name in header], wanted)])
            if not abandoned.is_set():
                file.seek(0)
                yield from iter(partial(file.read, _CHUNK_BYTES), b"")
