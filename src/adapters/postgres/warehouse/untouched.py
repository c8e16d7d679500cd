"""Finds the parts that have no rows and of which no upload has spoken, where there is nothing to compare."""

import datetime as dt
from collections.abc import Set
from itertools import islice, product

from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.relations import array, in_part, parts_table
from domain.batch import Part
from domain.changes.rank import kin
from domain.layouts.model import Layout

_DAYS_AHEAD = 92
_FEW_GROUPS = 30


class Untouched:
    def __init__(self, copier: Copier, layout: Layout) -> None:
        self.parts: set[Part] = set()
        self.shared: set[Part] = set()
        """The parts of which another source of the same table has spoken."""
        self._taken: set[Part] = set()
        self._vacant: set[str] = set()
        """The dates that are untouched in every group."""
        self._copier = copier
        self._layout = layout

    def covers(self, parts: Set[Part]) -> bool:
        """It must be asked about a part before any row is written there."""
        self.parts.update(part for part in parts if part[1] in self._vacant)
        if new := set(parts) - self.parts - self._taken:
            if self._layout.scope.continuous:
                new |= _days_ahead(new) - self.parts - self._taken
            connection = self._copier.idle()
            self._vacant.update(date for (date,) in connection.execute(self._vacancy({date for _, date in new})))
            taken = connection.execute(self._query({part for part in new if part[1] not in self._vacant})).fetchall()
            self._taken.update((group, date) for group, date, _ in taken)
            self.shared.update((group, date) for group, date, shared in taken if shared)
            self.parts |= new - self._taken
        return parts <= self.parts

    def _vacancy(self, dates: Set[str]) -> str:
        layout = self._layout
        return f"""
            SELECT day::text FROM unnest({array(dates, "date")}) day
            WHERE NOT EXISTS (SELECT FROM xls_escopo WHERE fonte = ANY({array(kin(layout))}) AND dia = day OFFSET 0)
                AND NOT EXISTS (SELECT FROM {layout.table.name} WHERE {layout.scope.date} = day OFFSET 0)
        """

    def _query(self, parts: Set[Part]) -> str:
        layout = self._layout
        # A table that feeds another is a record of its own source, whatever the other source has said.
        others = [] if layout.feeds else [source for source in kin(layout) if source != layout.source]
        group = "" if layout.scope.shared else "AND e.grupo = part.grupo"

        def spoke(sources: list[str]) -> str:
            scopes = f"xls_escopo e WHERE fonte = ANY({array(sources)}) AND e.dia = part.dia {group}"
            return f"EXISTS (SELECT FROM {scopes} OFFSET 0)"

        return f"""
            SELECT grupo, dia::text, shared
            FROM {parts_table(parts)}, LATERAL (SELECT {spoke(others)} OFFSET 0) s (shared)
            WHERE shared OR {spoke([layout.source])}
                OR EXISTS (SELECT FROM {layout.table.name} WHERE {in_part(layout)} OFFSET 0)
        """


def _days_ahead(parts: Set[Part]) -> set[Part]:
    """Asking interrupts the COPY, so the parts that are likely to come next are asked about at once."""
    last = dt.date.fromisoformat(max(date for _, date in parts))
    days = [str(last + dt.timedelta(ahead)) for ahead in range(min(_DAYS_AHEAD, (dt.date.max - last).days))]
    return set(product(islice({group for group, _ in parts}, _FEW_GROUPS), days))
