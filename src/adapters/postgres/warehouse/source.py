"""One layout's rows in one load: taken in, then compared with what its source said before."""

import datetime as dt
from itertools import islice, product

from psycopg.sql import quote

from adapters.postgres.warehouse.change import Change, compare
from adapters.postgres.warehouse.relations import (
    array,
    in_items,
    in_part,
    in_parts,
    listing,
    parts_table,
    region,
)
from adapters.postgres.warehouse.scopes import later_than
from adapters.postgres.warehouse.staging import Copier, Stage
from domain.batch import Batch, Part
from domain.changes.plan import Plan
from domain.changes.rank import Run, kin
from domain.layouts.model import Layout


_DAYS_AHEAD = 31
_FEW_GROUPS = 100


def _days_ahead(parts: set[Part]) -> set[Part]:
    """Asking about a part interrupts the COPY, so those that are likely to come next are asked about with it."""
    last = dt.date.fromisoformat(max(date for _, date in parts))
    days = [str(last + dt.timedelta(ahead)) for ahead in range(_DAYS_AHEAD)]
    return set(product(islice({group for group, _ in parts}, _FEW_GROUPS), days))


class Source:
    """Rows go straight into the table where nothing is stored or was ever said, and to a stage otherwise."""

    def __init__(self, copier: Copier, layout: Layout, run: Run, *, writes: bool) -> None:
        self.layout = layout
        self.inserted = 0
        self.stage = Stage(copier, layout.table)
        self._copier = copier
        self._run = run
        self._writes = writes
        self.untouched: set[Part] = set()
        """Parts that had no rows, and of which no upload had spoken."""
        self._taken: set[Part] = set()
        listed = {field.column.partition(".")[0] for field in layout.fields}
        self.values = [column for column in self.stage.values if column in listed]

    def add(self, batch: Batch) -> None:
        table, run = self.layout.table, self._run
        direct = self._writes and self.layout.scope.date and self._are_untouched(set(batch.parts))
        if not len(batch):
            return
        columns = {name: batch.columns[name] for name in (*table.key, *self.values) if name in batch.columns}
        if direct:
            self._copier.send(table.name, columns, {"processamento_id": run.processamento_id, "execucao_id": run.id})
            self.inserted += len(batch)
        else:
            self.stage.add(columns, keeps=frozenset(self.values - columns.keys()))

    def settle(self, plan: Plan) -> int:
        """Leaves in the stage the rows that count, whole. Returns how many others there were."""
        connection, layout = self._copier.idle(), self.layout
        outranked = 0
        if plan.outranked_by:
            skipped = f"{in_parts(layout, 's', plan.lost)} OR {in_items(layout, 's', plan.protected)}"
            if not layout.scope.guard:
                # A register takes what it lacks, whoever has been there.
                key = listing(layout.table.key)
                skipped = f"({skipped}) AND ({key}) IN (SELECT {key} FROM {layout.table.name})"
            outranked = connection.execute(f"DELETE FROM {self.stage.name} s WHERE {skipped}").rowcount
        self.stage.fill(self._stored(plan))
        return outranked

    def change(self, plan: Plan) -> Change:
        layout = self.layout
        return compare(
            self._copier.idle(),
            self._run,
            layout.table,
            self.values,
            wanted=self.stage.name,
            stored=self._stored(plan),
            updates="true" if layout.scope.guard else self._not_newer(plan),
            removes=self._replaced(plan) if layout.scope.guard else None,
        )

    def after(self, plan: Plan, *, belongs: str = "true") -> str:
        """The source's rows in the plan's parts, as they will be. It has the stored rows that `belongs` holds for."""
        columns = listing((*self.layout.table.key, *self.values))
        listed = f"SELECT {columns} FROM {self.stage.name}"
        if plan.only is None and not plan.protected and not self.inserted:
            return f"({listed})"
        stored = region(self.layout, self.layout.table, plan.parts)
        kept = f"{belongs} AND (t.execucao_id = {self._run.id} OR NOT ({self._replaced(plan)}))"
        return f"({listed} UNION ALL SELECT {columns} FROM {stored} t WHERE {kept})"

    def _are_untouched(self, parts: set[Part]) -> bool:
        if new := parts - self.untouched - self._taken:
            layout = self.layout
            if layout.scope.continuous:
                new |= _days_ahead(new) - self.untouched - self._taken
            group = "" if layout.scope.shared else "AND e.grupo = part.grupo"
            self._taken.update(
                self._copier.idle().execute(
                    f"SELECT grupo, dia::text FROM {parts_table(new)} "
                    f"WHERE EXISTS (SELECT FROM {layout.table.name} WHERE {in_part(layout)} OFFSET 0) OR EXISTS ("
                    f"SELECT FROM xls_escopo e WHERE fonte = ANY({array(self._rivals())}) AND e.dia = part.dia {group} "
                    "OFFSET 0)"
                )
            )
            self.untouched |= new - self._taken
        return parts <= self.untouched

    def _rivals(self) -> list[str]:
        return [self.layout.source] if self.layout.feeds else kin(self.layout)

    def _stored(self, plan: Plan) -> str:
        """What was there before. A part that this load found untouched has only its own rows."""
        return region(self.layout, self.layout.table, plan.parts - self.untouched)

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
