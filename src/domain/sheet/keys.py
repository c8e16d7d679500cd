"""What becomes of rows that have the same key: they are numbered, counted once, or folded into one.

Keys are remembered as 64-bit hashes, a fraction of their size. Should two ever collide, no value changes
and no row is lost: a line gets the next `sequencia`, or a row is reported as a repeat.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Raw, json, msgpack

from domain.batch import Batch, Part
from domain.cells.faults import Fault
from domain.layouts.model import SEQUENCE, Kind, Layout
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
    return Folded(layout) if layout.public or layout.nested else Unique(layout, findings)


def _tuples(rows: Rows, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(rows.columns.get(name) or [""] * len(rows.numbers) for name in names), strict=True)


class Numbered(Keys):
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
        firsts = list(map(self._first.setdefault, map(hash, _tuples(rows, self._layout.table.key)), marks))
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


class Folded(Keys):
    """The first row of a key stands, and the nested column gathers from all of them.

    A key may come back anywhere, so first rows wait, packed, until the last sheet is read.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._nested = layout.nested.column if layout.nested else ""
        order = f"{self._nested}.{layout.nested.sorted_by}" if layout.nested else ""
        members = [field for field in layout.fields if field.column.startswith(f"{self._nested}.")]
        self._members = sorted(members, key=lambda field: field.column != order)
        self._entry = lru_cache(maxsize=2**14)(self._make_entry)
        self._entries: dict[str, list[tuple[str, str]]] = {}
        self._waiting: list[tuple[bytes, set[Part]]] = []

    def add(self, rows: Rows) -> Iterator[Batch]:
        names = [field.column for field in self._members]
        entries = map(self._entry, _tuples(rows, names)) if names else [("", "")] * len(rows.numbers)
        gathered, first = self._entries, [False] * len(rows.numbers)
        for row, (key, entry) in enumerate(zip(self._keys(rows.columns), entries, strict=True)):
            if key in gathered:
                gathered[key].append(entry)
            else:
                gathered[key], first[row] = [entry], True
        columns = {name: values for name, values in rows.columns.items() if name not in names}
        if len(columns) < len(rows.columns):
            columns[self._nested] = ()
        self._waiting.append((msgpack.encode(Batch(self._layout, columns, set()).where(first).columns), {*rows.parts}))
        return iter(())

    def finish(self) -> Iterator[Batch]:
        self._waiting.reverse()
        while self._waiting:
            packed, parts = self._waiting.pop()
            columns: dict[str, list[str]] = msgpack.decode(packed)
            if self._nested in columns:
                # Sorted, so that the order of the rows changes nothing; an equal repeat counts once.
                lists = (sorted(set(self._entries.pop(key))) for key in self._keys(columns))
                columns[self._nested] = [f"[{','.join([text for _, text in each if text])}]" for each in lists]
            yield Batch(self._layout, columns, parts)

    def _keys(self, columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
        return map("\n".join, zip(*(columns[name] for name in self._layout.table.key), strict=True))

    def _make_entry(self, values: tuple[str, ...]) -> tuple[str, str]:
        """What a row's entry is sorted by, and its JSON, which is `""` if it has no value."""
        members = {
            field.column.partition(".")[2]: Raw(value) if value and field.kind is Kind.NUMBER else value or None
            for field, value in zip(self._members, values, strict=True)
        }
        return values[0], json.encode(members).decode() if any(values) else ""
