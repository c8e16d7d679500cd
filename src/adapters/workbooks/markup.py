"""A strict, bounded XML parser that lets its user skip the stretches that are plain enough to be split as bytes."""

import re
from collections.abc import Iterable, Iterator
from xml.parsers import expat
from xml.sax.saxutils import escape

from adapters.workbooks.faults import damaged, oversized
from adapters.workbooks.zips import MIB

_MAX_DEPTH = 64
_MAX_NAMES = 5_000
_MAX_ITEM = 8 * MIB
_CONTROL = re.compile(
    rb"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#([1-8]|1[124-9]|2[0-9]|3[01]);|&#x0*([1-8bcefBCEF]|1[0-9a-fA-F]);"
)


class Parser:
    """Reads a part slice by slice. Subclasses see elements by their local names, and `path` holds their ancestors.

    `item` names the element that the part is a long list of. Between two items the parser is `resting`: whole
    items may then be withheld from it without its noticing, and it still checks all that is around them.
    """

    item = ""

    def __init__(self) -> None:
        self.path: list[str] = []
        self.resting = False
        self._copy: list[str] | None = None
        self._copy_depth = 0
        self._utf8, self._utf16 = True, False
        self._prefix = b""
        self._fed = self._settled = 0
        self._item_end = -1
        self._names: dict[str, str] = {}
        self._expat = expat.ParserCreate(intern=self._names)
        self._expat.buffer_text = True
        self._expat.XmlDeclHandler = self._declaration
        self._expat.StartDoctypeDeclHandler = self._doctype
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text

    def start(self, name: str, attributes: dict[str, str]) -> None:
        """An element opens."""

    def end(self, name: str) -> None:
        """An element closes."""

    def feed(self, data: bytes, *, last: bool = False) -> None:
        if not self._fed:
            self._utf16 = data.startswith((b"\xff", b"\xfe", b"\0", b"<\0"))
        if not self._utf16:
            data = _CONTROL.sub(_escaped, data)
        try:
            self._expat.Parse(data, last)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise damaged() from error
        ending = self._item_end - self._fed
        self._fed += len(data)
        self.resting = self._utf8 and ending >= 0 and data[ending:] == b"</%s%s>" % (self._prefix, self.item.encode())
        if self._fed - self._settled > _MAX_ITEM:
            raise oversized("uma linha ou um texto grande demais")
        if len(self._names) > _MAX_NAMES:
            raise damaged()

    def finish(self) -> None:
        self.feed(b"", last=True)

    def slices(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The same bytes, cut after an item wherever there seems to be one."""
        rest = b""
        ending = re.compile(rb"</(?:\w{1,20}:)?%s>" % self.item.encode())
        for chunk in chunks:
            found = ending.search(chunk)
            end = found[0] if found else b""
            # To come to rest, the parser need only read up to the first end.
            first = 0 if self.resting else chunk.find(end) + len(end)
            last = chunk.rfind(end) + len(end)
            if first:
                yield rest + chunk[:first]
                rest = b""
            if first < last:
                yield b"".join((rest, memoryview(chunk)[first:last]))
            rest = chunk[last:]
        yield rest

    def plain(self, data: bytes) -> bytes | None:
        """The slice without prefixes, if it starts between items and each `<` in it opens a tag."""
        # One byte is found many times faster than two, and is seldom there.
        if not self.resting or (b"!" in data and b"<!" in data) or (b"?" in data and b"<?" in data):
            return None
        if self._prefix:
            return data.replace(b"<" + self._prefix, b"<").replace(b"</" + self._prefix, b"</")
        return data

    def copy(self) -> None:
        """Starts a copy, in the plain form, of what is inside the element that has just opened."""
        self._copy, self._copy_depth = [], len(self.path)

    def copied(self, content: bytes) -> None:
        """The copy, as its element closes."""

    def _declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self._utf8 = re.fullmatch("utf-?8", encoding or "utf-8", re.IGNORECASE) is not None

    def _doctype(self, *_: object) -> None:
        """No workbook has one, and entity bombs need one."""
        raise damaged()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if self._copy is None:
            self.start(name, attributes)
        else:
            self._copy.append(
                f'<{name} xml:space="preserve">' if attributes.get("xml:space") == "preserve" else f"<{name}>"
            )
        self.path.append(name)
        if len(self.path) > _MAX_DEPTH:
            raise damaged()

    def _text(self, text: str) -> None:
        if self._copy is not None and self.path[-1] in ("t", "v"):
            self._copy.append(escape(text, {"\r": "&#13;"}))

    def _end(self, tag: str) -> None:
        name = self.path.pop()
        if self._copy is not None:
            if len(self.path) > self._copy_depth:
                self._copy.append(f"</{name}>")
                return
            content, self._copy = "".join(self._copy).encode(), None
            self.copied(content)
        if self.item not in self.path:
            self._settled = self._expat.CurrentByteIndex
            if name == self.item:
                self._item_end, self._prefix = self._settled, tag.removesuffix(name).encode()
        self.end(name)


def _escaped(control: re.Match[bytes]) -> bytes:
    """XML forbids the control characters that exporters let through, so they get Excel's own escape."""
    code = int(control[1]) if control[1] else int(control[2], 16) if control[2] else control[0][0]
    return b"_x%04X_" % code


class _Elements(Parser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[str, dict[str, str]]] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.found.append(("/".join([*self.path[-1:], name]), attributes))


def elements(chunks: Iterable[bytes]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each element of a part, as `parent/name` and its attributes."""
    parser = _Elements()
    for chunk in chunks:
        parser.feed(chunk)
        yield from parser.found
        parser.found.clear()
    parser.finish()
    yield from parser.found
