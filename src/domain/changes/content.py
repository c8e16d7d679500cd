"""What a workbook says for one layout, gathered while its rows stream past."""

import calendar
import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress, repeat

from msgspec import structs

from domain.batch import Batch, Part
from domain.layouts.model import Kind, Layout, Register

ITEM_SEPARATOR = "\t"
"""An item is its date and its `scope.item` columns, joined by a character that no value has."""


class Content:
    def __init__(self, layout: Layout, minimum: dt.date, *, whole: bool) -> None:
        self.layout = layout
        self.whole = whole
        """False for a load without removals, which speaks only for the items that it lists."""
        self.items: defaultdict[Part, set[str]] = defaultdict(set)
        self.too_old = 0
        self._minimum = minimum
        self._listed: set[Part] = set()
        self._old_dates: set[str] = set()
        self._monthly = any(field.column == layout.scope.date and field.kind is Kind.MONTH for field in layout.fields)
        self._names: dict[Register, dict[str, dict[str, str]]] = {register: {} for register in layout.registers}

    def admit(self, batch: Batch) -> Batch:
        """Takes note of a batch, and returns it without the rows of the minimum date or earlier."""
        self._old_dates.update(date for date in {date for _, date in batch.parts} if date and self._is_old(date))
        self._listed |= batch.parts
        recent = {part for part in batch.parts if part[1] not in self._old_dates}
        if len(recent) < len(batch.parts):
            dates = self._column(batch, self.layout.scope.date)
            kept = batch.where([date not in self._old_dates for date in dates])
            self.too_old += len(batch) - len(kept)
            batch = structs.replace(kept, parts=recent)
        if self.layout.scope.shared or not self.whole:
            self._note_items(batch)
        self._note_names(batch)
        return batch

    def period(self) -> list[dt.date]:
        """The first and the last day of the whole content, or nothing if it has no dates."""
        dates = sorted({date for _, date in self._listed if date})
        return [dt.date.fromisoformat(dates[0]), self._end_of(dates[-1])] if dates else []

    def parts(self) -> set[Part]:
        """Its scope."""
        if not self.whole and self.layout.scope.item:
            return set(self.items)
        parts = {part for part in self._listed if part[1] not in self._old_dates}
        return set(_first_to_last(parts)) if self.layout.scope.continuous else parts

    def names(self) -> Iterator[tuple[Register, Mapping[str, Sequence[str]]]]:
        """For each name register, by column, the last filled value of each key."""
        for register, columns in self._names.items():
            (key,) = register.table.key
            keys = [name for name in columns.get(key, ()) if name]
            if keys:
                values = {column: [last.get(name, "") for name in keys] for column, last in columns.items()}
                yield register, {**values, key: keys}

    def _is_old(self, date: str) -> bool:
        return self._end_of(date) <= self._minimum

    def _end_of(self, date: str) -> dt.date:
        day = dt.date.fromisoformat(date)
        return day.replace(day=calendar.monthrange(day.year, day.month)[1]) if self._monthly else day

    def _note_items(self, batch: Batch) -> None:
        scope = self.layout.scope
        parts = zip(self._column(batch, scope.group), self._column(batch, scope.date), strict=True)
        items = zip(*(self._column(batch, column) for column in (scope.date, *scope.item)), strict=True)
        for part, item in zip(parts, map(ITEM_SEPARATOR.join, items), strict=True):
            self.items[part].add(item)

    def _note_names(self, batch: Batch) -> None:
        for register, columns in self._names.items():
            keys = batch.columns.get(register.by, ())
            columns.setdefault(register.table.key[0], {}).update(dict.fromkeys(keys, ""))
            for name, values in batch.columns.items():
                table, _, column = name.partition(".")
                if table == register.table.name:
                    columns.setdefault(column, {}).update(compress(zip(keys, values, strict=True), values))

    @staticmethod
    def _column(batch: Batch, name: str | None) -> Iterable[str]:
        return batch.columns[name] if name and name in batch.columns else repeat("", len(batch))


def amounts(batch: Batch) -> dict[str, Decimal]:
    """The sum of each amount in a batch."""
    return {
        field.column: sum(map(Decimal, filter(None, batch.columns[field.column])), Decimal())
        for field in batch.layout.fields
        if field.amount and field.column in batch.columns
    }


def _first_to_last(parts: set[Part]) -> Iterator[Part]:
    days: defaultdict[str, list[int]] = defaultdict(list)
    for group, date in parts:
        days[group].append(dt.date.fromisoformat(date).toordinal())
    for group, listed in days.items():
        for day in range(min(listed), max(listed) + 1):
            yield group, dt.date.fromordinal(day).isoformat()
