"""Sheets are mostly in order, so the days that one has left behind are compared while it is still being read.

Such a result stands unless its day comes up again, or the plan turns out to keep part of it from the load.
"""

from collections.abc import Set

from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.relations import only_in
from domain.batch import Batch, Part
from domain.layouts.model import Layout

COMPARE_EVERY = 10_000
"""Rows staged between two early comparisons. Each scans the stage, so in a large one they come further apart."""


class Progress:
    """Follows a sheet through its parts."""

    def __init__(self) -> None:
        self.finished: set[Part] = set()
        """Those that were left behind, and have not come up again."""
        self._reopened: set[Part] = set()
        self._waiting: set[Part] = set()
        self._rows, self._next = 0, COMPARE_EVERY

    def left_behind(self, batch: Batch) -> set[Part]:
        """The parts that it is time to compare. Each is given once at most."""
        self._reopened |= self.finished & batch.parts
        self.finished -= batch.parts
        self._waiting |= batch.parts - self._reopened
        self._rows += len(batch)
        if self._rows < self._next or len(self._reopened) > len(self.finished):
            return set()
        behind = self._waiting - batch.parts
        if behind:
            self.finished |= behind
            self._waiting -= behind
            self._next = self._rows + max(COMPARE_EVERY, self._rows // 16)
        return behind


class Early:
    """The results of one query, run for some parts at a time."""

    def __init__(self, copier: Copier, layout: Layout, name: str) -> None:
        self.parts: set[Part] = set()
        self._copier = copier
        self._layout = layout
        self._name = name

    def add(self, parts: Set[Part], query: str) -> None:
        into = f"INSERT INTO {self._name}" if self.parts else f"CREATE TEMP TABLE {self._name} ON COMMIT DROP AS"
        self._copier.run(f"{into} {query}")
        self.parts |= parts

    def complete(self, query: str, standing: Set[Part]) -> str:
        """`query`, which is for all other parts, and the results that are `standing`."""
        return f"{query} UNION ALL {only_in(self._layout, self._name, standing)}" if standing else query
