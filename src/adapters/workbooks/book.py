"""An open workbook and its sheets."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from typing import IO

from adapters.workbooks import formats, head, rows, zips
from adapters.workbooks.cells import Decoder
from adapters.workbooks.faults import damaged, oversized
from adapters.workbooks.package import Package
from adapters.workbooks.strings import SharedStrings
from adapters.workbooks.styles import Styles
from adapters.workbooks.zips import MIB
from domain.workbook import Block, Merge, Row

MAX_SHEETS = 1_000

_TRUE = ("1", "true")


def worksheets(content: IO[bytes], slice_size: int, thread: Executor) -> list[Worksheet]:
    archive = zips.open_zip(content)
    if not archive:
        raise formats.of_file(content)
    package = Package(archive)
    main = dict(package.relationships("").values()).get("officeDocument", "xl/workbook.xml")
    if main not in package or not main.endswith(".xml") or main.startswith(("word/", "ppt/", "visio/")):
        raise formats.of_zip(archive)
    return _Book(package, main, slice_size, thread).sheets


class _Book:
    """What the sheets share."""

    def __init__(self, package: Package, main: str, slice_size: int, thread: Executor) -> None:
        self.package = package
        self.slice_size = slice_size
        self.thread = thread
        self.sheets: list[Worksheet] = []
        links = package.relationships(main)
        tabs, settings = self._outline(main)
        self.date1904 = settings.get("date1904") in _TRUE
        for position, tab in enumerate(tabs, 1):
            link = next((value for key, value in tab.items() if key.endswith(":id")), "")
            if link and link not in links:
                raise damaged()
            kind, part = links.get(link, ("", ""))
            if kind == "worksheet":
                hidden = tab.get("state", "visible") != "visible"
                self.sheets.append(Worksheet(self, part, tab.get("name", ""), position, hidden))
        if not tabs or len({sheet.part for sheet in self.sheets}) < len(self.sheets):
            raise damaged()

        parts = dict(links.values())
        strings = parts.get("sharedStrings", "xl/sharedstrings.xml")
        self.strings = SharedStrings(package.chunks(strings, min(slice_size, MIB // 4)))
        styles = parts.get("styles", "xl/styles.xml")
        has_styles = "styles" in parts or styles in package
        self.decoder = Decoder(
            cache(lambda: Styles(package.elements(styles) if has_styles else (), date1904=self.date1904)),
            uncalculated=settings.get("fullCalcOnLoad") in _TRUE,
        )
        self.heads = head.Heads(self.decoder, self.strings)

    def _outline(self, main: str) -> tuple[list[dict[str, str]], dict[str, str]]:
        tabs: list[dict[str, str]] = []
        settings: dict[str, str] = {}
        for path, attributes in self.package.elements(main):
            if path == "sheets/sheet":
                tabs.append(attributes)
            elif path in ("workbook/workbookPr", "workbook/calcPr"):
                settings |= attributes
            if len(tabs) > MAX_SHEETS:
                raise oversized("mais de 1.000 abas")
        return tabs, settings


class Worksheet:
    def __init__(self, book: _Book, part: str, name: str, position: int, hidden: bool) -> None:
        self.part = part
        self.name = name
        self.position = position
        self.hidden = hidden
        self.date1904 = book.date1904
        self._book = book
        self._head: list[Row] | None = None
        self._merges: list[Merge] | None = None

    def head(self) -> Sequence[Row]:
        if self._head is None:
            self._head = self._book.heads.read(
                self._book.package.chunks(self.part, min(self._book.slice_size, head.SLICE))
            )
        return self._head

    def blocks(self, after: int) -> Iterator[Block]:
        decode = partial(self._book.decoder.decode, self._book.strings.get)
        for grid in rows.grids(self._chunks(), self._keep_merges):
            skip = bisect_right(grid.numbers, after)
            if not skip:
                yield Block(grid.numbers, grid.columns, decode)
            elif skip < len(grid.numbers):
                yield Block(grid.numbers[skip:], {at: tokens[skip:] for at, tokens in grid.columns.items()}, decode)

    def merges(self) -> Sequence[Merge]:
        if self._merges is None:
            self._merges = rows.merges(self._chunks())
        return self._merges

    def _keep_merges(self, merges: list[Merge]) -> None:
        self._merges = merges

    def _chunks(self) -> Iterator[bytes]:
        return zips.ahead(self._book.package.chunks(self.part, self._book.slice_size), self._book.thread)
