"""One layout's rows in one load: taken in, then compared with what its source said before."""

from collections.abc import Set

from psycopg.sql import quote

from adapters.postgres.warehouse.change import Change, compare
from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.relations import in_items, in_parts, listing, only_in, region
from adapters.postgres.warehouse.scopes import later_than
from adapters.postgres.warehouse.stage import Stage
from adapters.postgres.warehouse.untouched import Untouched
from domain.batch import Batch, Part
from domain.changes.plan import Plan
from domain.changes.rank import Run
from domain.layouts.model import Layout

COMPARE_EVERY = 10_000
"""Rows staged between two early comparisons. Each scans the stage, so in a large one they come further apart."""


class Source:
    """Rows go straight into the table where it is untouched, and to a stage elsewhere.

    Sheets are mostly in order, so the days that a sheet has left behind are compared while it is still being read.
    That result stands unless a day comes up again, or the plan turns out to keep part of it from the load.
    """

    def __init__(self, copier: Copier, layout: Layout, run: Run, *, writes: bool) -> None:
        self.layout = layout
        self.inserted = 0
        self.untouched = Untouched(copier, layout)
        self._stage = Stage(copier, layout.table)
        self._copier = copier
        self._run = run
        self._writes = writes
        listed = {field.column.partition(".")[0] for field in layout.fields}
        self._values = [column for column in self._stage.values if column in listed]
        self._early: list[str] = []
        self._staged, self._next = 0, COMPARE_EVERY
        self._waiting: set[Part] = set()
        self._compared: set[Part] = set()
        self._reopened: set[Part] = set()

    def add(self, batch: Batch) -> None:
        if not len(batch):
            return
        table, run = self.layout.table, self._run
        columns = {name: batch.columns[name] for name in (*table.key, *self._values) if name in batch.columns}
        if self._writes and self.layout.scope.date and self.untouched.covers(batch.parts):
            self._copier.send(table.name, columns, {"processamento_id": run.processamento_id, "execucao_id": run.id})
            self.inserted += len(batch)
        else:
            self._stage.add(columns, keeps=frozenset(self._values - columns.keys()))
            if self.layout.scope.continuous:
                self._compare_early(batch)

    def settle(self, plan: Plan) -> int:
        """Leaves in the stage the rows that count, whole. Returns how many others there were."""
        layout, outranked = self.layout, 0
        if plan.outranked_by:
            skipped = f"{in_parts(layout, 's', plan.lost)} OR {in_items(layout, 's', plan.protected)}"
            if not layout.scope.guard:
                # A register takes what it lacks, whoever has been there.
                key = listing(layout.table.key)
                skipped = f"({skipped}) AND ({key}) IN (SELECT {key} FROM {layout.table.name})"
            outranked = self._copier.idle().execute(f"DELETE FROM {self._stage.name} s WHERE {skipped}").rowcount
        self._stage.fill(self._stored(plan.parts - self._compared))
        return outranked

    def change(self, plan: Plan) -> Change:
        layout = self.layout
        if not layout.scope.guard:
            query = self._compare(self._stage.name, plan.parts, updates=self._not_newer(plan))
        elif self._compared and plan.is_whole:
            rest = plan.parts - self._compared
            early = only_in(layout, f"({' UNION ALL '.join(self._early)})", plan.parts & self._compared)
            query = f"{self._compare(only_in(layout, self._stage.name, rest), rest, removes='true')} UNION ALL {early}"
        else:
            query = self._compare(self._stage.name, plan.parts, removes=self._replaced(plan))
        return Change(self._copier.idle(), layout.table, self._values, query)

    def after(self, plan: Plan, *, belongs: str = "true") -> str:
        """The source's rows in the plan's parts, as they will be. Of the stored rows, it has those that `belongs`."""
        columns = listing((*self.layout.table.key, *self._values))
        listed = f"SELECT {columns} FROM {self._stage.name}"
        if plan.is_whole and not self.inserted:
            return f"({listed})"
        stored = region(self.layout, self.layout.table, plan.parts)
        kept = f"{belongs} AND (t.execucao_id = {self._run.id} OR NOT ({self._replaced(plan)}))"
        return f"({listed} UNION ALL SELECT {columns} FROM {stored} t WHERE {kept})"

    def _compare_early(self, batch: Batch) -> None:
        self._reopened |= self._compared & batch.parts
        self._compared -= batch.parts
        self._waiting |= batch.parts - self._reopened
        self._staged += len(batch)
        in_order = len(self._reopened) <= len(self._compared)
        if in_order and self._staged >= self._next and (behind := self._waiting - batch.parts):
            name = f"early_{self._stage.name}_{len(self._early)}"
            self._stage.fill(self._stored(behind))
            query = self._compare(only_in(self.layout, self._stage.name, behind), behind, removes="true")
            self._copier.run(f"CREATE TEMP TABLE {name} ON COMMIT DROP AS {query}")
            self._early.append(f"TABLE {name}")
            self._compared |= behind
            self._waiting -= behind
            self._next = self._staged + max(COMPARE_EVERY, self._staged // 16)

    def _compare(self, listed: str, parts: Set[Part], **allowed: str) -> str:
        return compare(self._run, self.layout.table, self._values, wanted=listed, stored=self._stored(parts), **allowed)

    def _stored(self, parts: Set[Part]) -> str:
        """What was there before: a part that this load found untouched has only its own rows."""
        return region(self.layout, self.layout.table, parts - self.untouched.parts)

    def _replaced(self, plan: Plan) -> str:
        """Whether a stored row `t`, in the plan's parts, stays only if it is listed."""
        layout, scope = self.layout, self.layout.scope
        conditions = [f"NOT {in_items(layout, 't', plan.protected)}"]
        if plan.only is not None:
            conditions.append(in_items(layout, "t", plan.only))
        if scope.shared:
            own = f"SELECT id FROM xls_execucao WHERE tipo_arquivo = {quote(self._run.tipo.value)}"
            conditions.append(f"t.execucao_id IN ({own})")
        if scope.spared:
            conditions.append(f"t.{scope.spared[0]} <> {quote(scope.spared[1])}")
        return " AND ".join(conditions)

    def _not_newer(self, plan: Plan) -> str:
        """A register's row can move between groups, so where it is stored, and who wrote it, count too."""
        later = f"SELECT id FROM xls_execucao WHERE {later_than(self._run)}"
        return f"NOT {in_parts(self.layout, 't', plan.lost)} AND t.execucao_id NOT IN ({later})"
