"""One layout's rows in one load: taken in, then compared with what its source said before."""

from collections.abc import Set

from psycopg.sql import quote

from adapters.postgres.warehouse.change import Change, compare
from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.early import Early, Progress
from adapters.postgres.warehouse.relations import in_items, in_parts, listing, only_in, region
from adapters.postgres.warehouse.scopes import later_than
from adapters.postgres.warehouse.stage import Stage
from adapters.postgres.warehouse.untouched import Untouched
from domain.batch import Batch, Part
from domain.changes.plan import Plan
from domain.changes.rank import Run
from domain.layouts.model import Layout


class Source:
    """Rows go straight into the table where it is untouched, and to a stage elsewhere."""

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
        self._direct: set[Part] = set()
        self._progress = Progress()
        self._early = Early(copier, layout, f"early_{layout.table.name}")

    def add(self, batch: Batch) -> Set[Part]:
        """Returns the parts that may now be compared early."""
        if not len(batch):
            return set()
        table, scope, run = self.layout.table, self.layout.scope, self._run
        columns = {name: batch.columns[name] for name in (*table.key, *self._values) if name in batch.columns}
        if scope.date and self.untouched.covers(batch.parts) and self._writes:
            self._copier.send(table.name, columns, {"processamento_id": run.processamento_id, "execucao_id": run.id})
            self.inserted += len(batch)
            self._direct |= batch.parts
            return set()
        self._stage.add(columns, keeps=frozenset(self._values - columns.keys()))
        behind = self._progress.left_behind(batch) if scope.continuous else set()
        if behind:
            self._stage.fill(self._stored(behind))
        return behind

    def compare_early(self, parts: Set[Part]) -> None:
        self._early.add(parts, self._compare(self.listed(parts), parts, removes="true"))

    def standing(self, plan: Plan, early: Early) -> set[Part]:
        """The parts for which an early result holds."""
        return (early.parts & self._progress.finished & plan.parts) - self._direct if plan.is_whole else set()

    def listed(self, parts: Set[Part]) -> str:
        return only_in(self.layout, self._stage.name, parts)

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
        self._stage.fill(self._stored(plan.parts - self._progress.finished))
        return outranked

    def change(self, plan: Plan) -> Change:
        layout = self.layout
        if layout.scope.guard:
            standing = self.standing(plan, self._early)
            rest = plan.parts - standing
            listed = self.listed(rest) if standing else self._stage.name
            query = self._early.complete(self._compare(listed, rest, removes=self._replaced(plan)), standing)
        else:
            query = self._compare(self._stage.name, plan.parts, updates=self._not_newer(plan))
        return Change(self._copier.idle(), layout.table, self._values, query)

    def after(self, plan: Plan, parts: Set[Part], *, belongs: str = "true") -> str:
        """The source's rows in some of the plan's parts, as they will be. Stored ones are those that `belongs`."""
        columns = listing((*self.layout.table.key, *self._values))
        stored = region(self.layout, self.layout.table, parts & self._direct if plan.is_whole else parts)
        kept = f"{belongs} AND (t.execucao_id = {self._run.id} OR NOT ({self._replaced(plan)}))"
        return f"(SELECT {columns} FROM {self.listed(parts)} UNION ALL SELECT {columns} FROM {stored} t WHERE {kept})"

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
