"""What becomes of rows that have the same key: they are numbered, counted once, or folded into one.

Where a collision could lose no row, keys are remembered as 64-bit hashes, a fraction of their size: at worst
a line would get the next `sequencia`, or be reported as a repeat.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache
from itertools import compress
from typing import Protocol

from msgspec import Raw, json, msgpack

from domain.batch import Batch, Part
from domain.cells.faults import Fault
from domain.layouts.model import SEQUENCE, Kind, Layout, Nested
from domain.problems import Gravidade
from domain.sheet.findings import Finding, Findings, public_name
from domain.sheet.rows import Rows
from domain.text import quoted

_ROW_BITS, _SHEET_BITS = 32, 24
_PLACE_BITS = _ROW_BITS + _SHEET_BITS


class Keys(Protocol):
    """Takes the rows of one layout, from all its sheets."""

    def add(self, rows: Rows) -> Iterator[Batch]: ...

    def finish(self) -> Iterator[Batch]:
        """What had to wait for the last row."""
        return iter(())


def keys_for(layout: Layout, findings: Findings) -> Keys:
    if SEQUENCE in layout.table.key:
        return Numbered(layout)
    if layout.nested:
        return Folded(layout, layout.nested)
    return Firsts(layout) if layout.public else Unique(layout, findings)


def _tuples(rows: Rows, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(rows.columns.get(name) or [""] * len(rows.numbers) for name in names), strict=True)


def _keys(layout: Layout, columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    return map("\n".join, zip(*(columns[name] for name in layout.table.key), strict=True))


class Numbered(Keys):
    """Rows whose other key columns are equal are numbered from 1, in sheet order."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._key = [name for name in layout.table.key if name != SEQUENCE]
        self._seen: dict[int, int] = {}

    def add(self, rows: Rows) -> Iterator[Batch]:
        seen, numbers = self._seen, ["1"] * len(rows.numbers)
        for row, key in enumerate(map(hash, _tuples(rows, self._key))):
            if key in seen:
                seen[key] = number = seen[key] + 1
                numbers[row] = str(number)
            else:
                seen[key] = 1
        yield Batch(self._layout, {**rows.columns, SEQUENCE: numbers}, rows.parts)


class Unique(Keys):
    """A repeat with the same values counts once, and one with other values is a problem."""

    def __init__(self, layout: Layout, findings: Findings) -> None:
        self._layout = layout
        self._findings = findings
        self._first: dict[int, int] = {}
        """For each key, in one number: the hash of its first row, that row's sheet, and its number."""
        key = [field for field in layout.fields if field.column in layout.table.key and field.headers]
        self._key_names = quoted([public_name(layout, field) for field in key], "e")

    def add(self, rows: Rows) -> Iterator[Batch]:
        contents = map(hash, _tuples(rows, [field.column for field in self._layout.fields]))
        sheet = rows.sheet.position << _ROW_BITS
        marks = [
            content << _PLACE_BITS | sheet | number for content, number in zip(contents, rows.numbers, strict=True)
        ]
        firsts = list(map(self._first.setdefault, map(hash, _tuples(rows, self._layout.table.key)), marks, strict=True))
        if firsts != marks:
            pairs = list(zip(firsts, marks, strict=True))
            clashes = [(first, mark) for first, mark in pairs if (first ^ mark) >> _PLACE_BITS]
            found = (self._clash(first, mark) for first, mark in clashes)
            self._findings.add(Gravidade.ERRO, rows.sheet, self._layout, found, len(clashes))
            rows = rows.where([first == mark for first, mark in pairs])
        yield Batch(self._layout, rows.columns, rows.parts)

    def _clash(self, first: int, mark: int) -> Finding:
        sheet, row = divmod(first % 2**_PLACE_BITS, 2**_ROW_BITS)
        mensagem = f"A linha repete {self._key_names} da linha {row} da aba {sheet}, com outros valores. Deixe só uma."
        return Finding(Fault("chave_duplicada", mensagem), mark % 2**_ROW_BITS)


class Firsts(Keys):
    """The first row of a key stands."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._seen: set[str] = set()

    def add(self, rows: Rows) -> Iterator[Batch]:
        seen, first = self._seen, [False] * len(rows.numbers)
        for row, key in enumerate(_keys(self._layout, rows.columns)):
            first[row] = key not in seen
            seen.add(key)
        yield Batch(self._layout, rows.columns, rows.parts).where(first)


class Folded(Keys):
    """The first row of a key stands, and the nested column gathers from all of them.

    A key may come back anywhere, so first rows wait, packed, until the last sheet is read.
    """

    def __init__(self, layout: Layout, nested: Nested) -> None:
        self._layout = layout
        self._nested = nested.column
        members = [field for field in layout.fields if field.column.startswith(f"{nested.column}.")]
        self._members = sorted(members, key=lambda field: field.column != f"{nested.column}.{nested.sorted_by}")
        self._entry = lru_cache(maxsize=2**14)(self._make_entry)
        self._entries: dict[str, list[tuple[str, str]]] = {}
        self._waiting: deque[tuple[bytes, Set[Part]]] = deque()

    def add(self, rows: Rows) -> Iterator[Batch]:
        names = [field.column for field in self._members]
        entries = map(self._entry, _tuples(rows, names))
        gathered, first = self._entries, [False] * len(rows.numbers)
        for row, (key, entry) in enumerate(zip(_keys(self._layout, rows.columns), entries, strict=True)):
            if key in gathered:
                gathered[key].append(entry)
            else:
                gathered[key], first[row] = [entry], True
        columns = {name: list(compress(values, first)) for name, values in rows.columns.items() if name not in names}
        # A sheet with none of the members says nothing of the nested column.
        if len(columns) < len(rows.columns):
            columns[self._nested] = []
        self._waiting.append((msgpack.encode(columns), rows.parts))
        return iter(())

    def finish(self) -> Iterator[Batch]:
        while self._waiting:
            packed, parts = self._waiting.popleft()
            columns: dict[str, list[str]] = msgpack.decode(packed)
            if self._nested in columns:
                # Sorted, so that the order of the rows changes nothing; an equal repeat counts once.
                lists = (sorted(set(self._entries.pop(key))) for key in _keys(self._layout, columns))
                columns[self._nested] = [f"[{','.join([text for _, text in each if text])}]" for each in lists]
            yield Batch(self._layout, columns, parts)

    def _make_entry(self, values: tuple[str, ...]) -> tuple[str, str]:
        """What a row's entry is sorted by, and its JSON, which is `""` if it has no value."""
        members = {
            field.column.partition(".")[2]: Raw(value) if value and field.kind is Kind.NUMBER else value or None
            for field, value in zip(self._members, values, strict=True)
        }
        return values[0], json.encode(members).decode() if any(values) else ""
