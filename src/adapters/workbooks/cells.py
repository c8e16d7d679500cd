"""Turns tokens into cells. calamine decodes them; this module steers each kind around what it would get wrong."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Annotated, Any, cast

from msgspec import DecodeError, Meta, json

from adapters.workbooks import calamine
from adapters.workbooks.calamine import NumberFormat
from adapters.workbooks.faults import damaged
from adapters.workbooks.styles import Styles, index
from domain.workbook import Broken, Cell, Token

type Strings = Callable[[Sequence[int]], list[Cell]]
type _Kind = tuple[bytes, NumberFormat | None]

_NUMBER, _TEXT, _SHARED = b"", b"str", b"s"
# With t="n", one `<v>1,5</v>` fails the whole sheet; with t="inlineStr", a `<v>` is dropped.
_TYPES = {b"n": _NUMBER, b"inlineStr": _TEXT}
_ATTRIBUTE = re.compile(rb"""\s([st])\s*=\s*["']\s*([^"'\s]*)""")
_INDEX = re.compile(rb"(?:<f/>|)(?:<v[^<>]*>\s*([0-9]{0,10})\s*(?:</v>|)|)</c>\0")
_LISTINGS: dict[_Kind, json.Decoder[list[Any]]] = {
    (_NUMBER, None): json.Decoder(list[float]),
    (_SHARED, None): json.Decoder(list[Annotated[int, Meta(ge=0, lt=10**10)]]),
}
_AFTER_9999 = 2_958_466


class Decoder:
    def __init__(self, styles: Callable[[], Styles], *, uncalculated: bool) -> None:
        """`uncalculated`: the workbook asks to be calculated when opened, so a formula's 0 is a placeholder."""
        self._styles = styles
        self._uncalculated = uncalculated
        self._kind = lru_cache(maxsize=1024)(self._read_kind)

    def decode(self, strings: Strings, tokens: Sequence[Token]) -> list[Cell]:
        parts = cast("Sequence[bytes | None]", tokens)
        opening = b"".join((parts[0] or b"").partition(b">")[:2]) if parts else b""
        # A column is mostly of one kind, which two passes over its bytes can tell with no loop over its cells.
        if opening and not opening.endswith(b"/>") and None not in parts:
            joined = b"\0".join(cast("list[bytes]", [b"", *parts]))
            listing = _LISTINGS.get(kind := self._kind(opening))
            if listing and len(numbers := _listed(listing, opening, joined)) == len(parts):
                return strings(numbers) if kind[0] == _SHARED else numbers
            bodies = joined.split(b"\0" + opening)[1:]
            if len(bodies) == len(parts) == joined.count(0):
                return self._cells(strings, kind, bodies)
        split = [(token or b"").partition(b">") for token in parts]
        kinds = [self._kind(opening) if body else None for opening, _, body in split]
        return _by_kind(
            kinds,
            [body for _, _, body in split],
            lambda kind, bodies: self._cells(strings, kind, bodies) if kind else [""] * len(bodies),
        )

    def _read_kind(self, opening: bytes) -> _Kind:
        attributes = dict(_ATTRIBUTE.findall(opening))
        kind = attributes.get(b"t", _NUMBER)
        kind = _TYPES.get(kind, kind)
        if kind == _NUMBER and (style := attributes.get(b"s")):
            return kind, self._styles().temporal(index(style.decode("latin-1")))
        return kind, None

    def _cells(self, strings: Strings, kind: _Kind, bodies: list[bytes]) -> list[Cell]:
        cell_type, number_format = kind
        joined = b"\0".join([*bodies, b""])
        if cell_type != _TEXT and _is_text(joined):
            kinds: list[_Kind] = [(_TEXT, None) if _is_text(body) else kind for body in bodies]
            return _by_kind(kinds, bodies, lambda kind, some: self._cells(strings, kind or (_TEXT, None), some))
        cells = _shared(strings, joined, len(bodies)) if cell_type == _SHARED else calamine.decode(cell_type, bodies)
        if b"<f/>" in joined:
            cells = [cell or self._blank(cell, cell_type, body) for cell, body in zip(cells, bodies, strict=True)]
        return _dated(cells, bodies, number_format) if number_format else cells

    def _blank(self, cell: Cell, cell_type: bytes, body: bytes) -> Cell:
        """An empty or zero value, which for a formula may mean that it was never calculated."""
        if not body.startswith(b"<f/>"):
            return cell
        if cell == "":
            calculated = cell_type in (_TEXT, _SHARED) and body != b"<f/></c>"
        else:
            calculated = not (self._uncalculated and cell_type == _NUMBER)
        return cell if calculated else Broken(None)


def _listed(listing: json.Decoder[list[Any]], opening: bytes, joined: bytes) -> list[Any]:
    """Cells that have nothing but a number, read as one JSON list. Any other cell spoils the list, or its length."""
    start, end = b"\0%s<v>" % opening, b"</v></c>"
    try:
        return listing.decode(b"[%s]" % joined.replace(end + start, b",").removeprefix(start).removesuffix(end))
    except DecodeError:
        return []


def _is_text(xml: bytes) -> bool:
    """calamine ends a number at an entity, and would read `1&#160;234` as 1."""
    return b"&" in xml or (b"i" in xml and b"<is" in xml)


def _by_kind(
    kinds: Iterable[_Kind | None], bodies: list[bytes], decode: Callable[[_Kind | None, list[bytes]], list[Cell]]
) -> list[Cell]:
    places = defaultdict(list)
    for place, kind in enumerate(kinds):
        places[kind].append(place)
    cells: list[Cell] = [""] * len(bodies)
    for kind, some in places.items():
        for place, cell in zip(some, decode(kind, [bodies[place] for place in some]), strict=True):
            cells[place] = cell
    return cells


def _shared(strings: Strings, joined: bytes, count: int) -> list[Cell]:
    parts = _INDEX.split(joined)
    indexes = parts[1::2]
    if any(parts[::2]) or len(indexes) != count:
        raise damaged()
    texts = strings(list(map(int, filter(None, indexes))))
    if len(texts) == count:
        return texts
    found = iter(texts)
    return [next(found) if digits else "" for digits in indexes]


def _dated(numbers: list[Cell], bodies: list[bytes], number_format: NumberFormat) -> list[Cell]:
    """A number that no date stands for stays a number: calamine would make midnight of -1, or overflow."""
    places = [place for place, cell in enumerate(numbers) if isinstance(cell, float) and 0 <= cell < _AFTER_9999]
    dates = calamine.decode(_NUMBER, [bodies[place] for place in places], number_format)
    for place, date in zip(places, dates, strict=True):
        numbers[place] = date
    return numbers
