"""A workbook's shared strings, read only as far as they are asked for, and decoded once."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from threading import Lock

from isal import isal_zlib

from adapters.workbooks import calamine
from adapters.workbooks.faults import damaged, oversized
from adapters.workbooks.markup import Parser
from adapters.workbooks.zips import MIB
from domain.workbook import Cell

_MAX_PEEK = 16 * MIB


class SharedStrings:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._unread = _pages(chunks)
        self._pages: list[bytes] = []
        """Compressed again, so that passing over a huge table takes little memory."""
        self._starts = [0]
        self._all: list[Cell] | None = None
        self._lock = Lock()

    def get(self, indexes: Sequence[int]) -> list[Cell]:
        """The first call decodes the whole table, which also proves its checksum."""
        with self._lock:
            if self._all is None:
                while self._read_page():
                    pass
                self._all = [text for page in range(len(self._pages)) for text in _decode(self._items(page))]
        try:
            return list(map(self._all.__getitem__, indexes))
        except IndexError as error:
            raise damaged() from error

    def peek(self, check: Callable[[], None], indexes: Sequence[int]) -> list[Cell]:
        """Reads up to the last of these strings, and decodes no other. `check` may give up between pages."""
        wanted = sorted(set(indexes))
        with self._lock:
            while wanted and self._starts[-1] <= wanted[-1]:
                check()
                if not self._read_page():
                    raise damaged()
        picked: list[bytes] = []
        for page, group in groupby(wanted, lambda index: bisect_right(self._starts, index) - 1):
            items = self._items(page)
            picked += [items[index - self._starts[page]] for index in group]
            if sum(map(len, picked)) > _MAX_PEEK:
                raise oversized("textos grandes demais nas primeiras linhas")
        texts = dict(zip(wanted, _decode(picked), strict=True))
        return [texts[index] for index in indexes]

    def _read_page(self) -> bool:
        if page := next(self._unread, None):
            self._pages.append(isal_zlib.compress(page[0], 0))
            self._starts.append(self._starts[-1] + page[1])
        return page is not None

    def _items(self, page: int) -> list[bytes]:
        xml = isal_zlib.decompress(self._pages[page])
        return xml.replace(b"</si>", b"</is></c>").replace(b"<si>", b"\0<is>").split(b"\0")[1:]


def _decode(items: Sequence[bytes]) -> list[Cell]:
    return calamine.decode(b"inlineStr", items)


def _pages(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, int]]:
    """Runs of `<si>…</si>`, and how many each has."""
    parser = _StringsParser()
    for data in parser.slices(chunks):
        plain = parser.plain(data)
        if (
            plain
            and plain.endswith(b"</si>")
            and b"\0" not in plain
            and (count := plain.count(b"<si>")) == plain.count(b"</si>") == plain.count(b"<si")
        ):
            yield plain, count
        else:
            parser.feed(data)
            yield parser.take()
    parser.finish()
    yield parser.take()


class _StringsParser(Parser):
    item = "si"

    def __init__(self) -> None:
        super().__init__()
        self._items: list[bytes] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "si":
            self.copy()

    def copied(self, content: bytes) -> None:
        if b"<si" in content:
            raise damaged()
        self._items.append(b"<si>%s</si>" % content)

    def take(self) -> tuple[bytes, int]:
        items, self._items = self._items, []
        return b"".join(items), len(items)
