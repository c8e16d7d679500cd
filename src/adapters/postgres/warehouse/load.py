"""One load's transaction."""

from collections.abc import Collection, Mapping, Sequence

from adapters.postgres import jobs
from adapters.postgres.warehouse import scopes
from adapters.postgres.warehouse.change import Change, Signature, compare
from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.movimento import Blend
from adapters.postgres.warehouse.relations import array, listing, part_of
from adapters.postgres.warehouse.source import Source
from adapters.postgres.warehouse.stage import Stage
from application.ports.warehouse import Comparison, Difference
from domain.batch import Batch, Part
from domain.changes.blend import Extras
from domain.changes.plan import Plan
from domain.changes.rank import Hold, Run
from domain.job import Claim, Outcome
from domain.layouts.model import Layout, Register, Table
from domain.processamento import Status


class PostgresRehearsal:
    """All of a load but the writing."""

    writes = False

    def __init__(self, copier: Copier, run: Run) -> None:
        self.run = run
        self._copier = copier
        self._sources: dict[str, Source] = {}
        self._blended: Blend | None = None
        self._changes: dict[Table, Change] = {}

    def add(self, batch: Batch) -> None:
        layout = batch.layout
        if layout.source not in self._sources:
            self._sources[layout.source] = Source(self._copier, layout, self.run, writes=self.writes)
        source = self._sources[layout.source]
        if behind := source.add(batch):
            (self._blend(source) if behind & source.untouched.shared else source).compare_early(behind)

    def holds(self, sources: Collection[str], dates: Collection[str], groups: Collection[str]) -> list[Hold]:
        return scopes.holds_on(self._copier.idle(), sources, dates, groups)

    def is_late(self) -> bool:
        return bool(scopes.runs(self._copier.idle(), scopes.later_than(self.run)))

    def compare(self, plan: Plan, extras: Extras | None) -> Comparison:
        source = self._sources[plan.layout.source]
        outranked = source.settle(plan)
        differences = []
        if extras is None or plan.layout.feeds:
            differences.append(self._note(source.change(plan), plan.layout, source.inserted))
        if extras is None:
            return Comparison(differences, outranked)
        change, left_out, mismatched = self._blend(source).change(plan, extras)
        differences.append(self._note(change, plan.layout, 0 if plan.layout.feeds else source.inserted))
        return Comparison(differences, outranked, left_out, mismatched)

    def compare_names(self, register: Register, columns: Mapping[str, Sequence[str]], *, update: bool) -> Difference:
        table = register.table
        stage = Stage(self._copier, table)
        stage.add(columns, keeps=frozenset(stage.values))
        stage.fill(table.name)
        query = compare(self.run, table, stage.values, wanted=stage.name, stored=table.name, updates=str(update))
        return self._note(Change(self._copier.idle(), table, stage.values, query))

    def stored(self, layout: Layout, table: Table, dates: Collection[str]) -> Mapping[Part, int]:
        scope = layout.scope
        rows = self._copier.idle().execute(
            f"SELECT {part_of(layout, 't')}, count(*) FROM {table.name} t "
            f"WHERE {scope.date} = ANY({array(dates, 'date')}) "
            f"GROUP BY {listing(filter(None, (scope.date, scope.group)))}"
        )
        new = self._sources[layout.source].untouched.parts if table == layout.table else ()
        return {(group, date): count for group, date, count in rows if (group, date) not in new}

    def removals(self, table: Table, limit: int) -> Sequence[Mapping[str, object]]:
        return self._changes[table].removals(limit)

    def _blend(self, source: Source) -> Blend:
        self._blended = self._blended or Blend(self._copier, source, self.run)
        return self._blended

    def _note(self, change: Change, layout: Layout | None = None, inserted: int = 0) -> Difference:
        self._changes[change.table] = change
        return change.difference(layout, inserted=inserted)


class PostgresLoad(PostgresRehearsal):
    writes = True

    def __init__(self, copier: Copier, run: Run, claim: Claim) -> None:
        super().__init__(copier, run)
        self._claim = claim
        copier.idle().execute("SAVEPOINT load")

    def apply(self, holds: Sequence[Hold]) -> None:
        connection, claim = self._copier.idle(), self._claim
        connection.execute("SET LOCAL enable_nestloop = on")
        for change in self._changes.values():
            change.write(Signature(self.run, claim.autor, claim.justificativa))
        scopes.record(connection, self.run, claim.autor, holds)

    def commit(self, outcome: Outcome, outranked_by: Collection[Run]) -> None:
        connection = self._copier.idle()
        if outcome.status is not Status.SUCESSO:
            connection.execute("ROLLBACK TO SAVEPOINT load")
        if outcome.status is not Status.ERRO:
            scopes.record_outranked(connection, self.run.processamento_id, outranked_by)
        jobs.finish(connection, self._claim, outcome)
