"""Loads one workbook: read, compare, guard, write. The dry run is the same, less the last step."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import IO

from msgspec import structs

from application.ports.clock import BUSINESS_ZONE, Clock
from application.ports.mappings import Mappings
from application.ports.warehouse import Rehearsal, Warehouse
from application.ports.workbooks import Workbooks
from domain.changes import blend, guard
from domain.changes.content import Content
from domain.changes.plan import plan
from domain.changes.rank import kin
from domain.changes.tally import Tally
from domain.errors import Refusal
from domain.job import Claim, Outcome
from domain.problems import Rejected
from domain.processamento import Status
from domain.tipo import TipoArquivo


@dataclass
class LoadWorkbook:
    warehouse: Warehouse
    workbooks: Workbooks
    mappings: Mappings
    clock: Clock
    minimum: dt.date

    def run(self, claim: Claim, content: IO[bytes]) -> Outcome:
        """Commits the outcome, whatever it is. Raises `Unavailable` and `ClaimLost`."""
        tally = self._tally(claim.tipo, claim.enfileirado_em.astimezone(BUSINESS_ZONE).date(), claim.remover)
        with self.warehouse.load(claim) as load:
            if self._compare(load, tally, content) is Status.SUCESSO:
                with _timed(tally, "gravação"):
                    load.apply([hold for plan in tally.plans for hold in plan.holds])
            outcome = tally.outcome()
            load.commit(outcome, tally.outranked_by)
        return outcome

    def rehearse(self, tipo: TipoArquivo, content: IO[bytes]) -> Outcome:
        tally = self._tally(tipo, self.clock.today(), remover=None, totals=True)
        with self.warehouse.rehearsal(tipo) as rehearsal:
            self._compare(rehearsal, tally, content)
        return tally.outcome()

    def _tally(self, tipo: TipoArquivo, today: dt.date, remover: bool | None, *, totals: bool = False) -> Tally:
        return Tally(self.mappings.current(tipo), today, self.minimum, remover=remover, totals=totals)

    def _compare(self, load: Rehearsal, tally: Tally, content: IO[bytes]) -> Status:
        try:
            with _timed(tally, "leitura"), self.workbooks.open(content) as sheets:
                for batch in tally.read(sheets):
                    load.add(batch)
            with _timed(tally, "comparação"):
                for said in tally.contents:
                    _compare_source(load, tally, said)
        except Rejected as rejection:
            tally.reject(rejection)
        except Refusal as refusal:
            tally.reject(Rejected(refusal.codigo, refusal.detail))
        return tally.status


def _compare_source(load: Rehearsal, tally: Tally, content: Content) -> None:
    layout = content.layout
    parts = content.parts()
    if not parts:
        return
    dates = {date for _, date in parts}
    # A branch's rows are its own, while a goal or a register's row may be spoken for from another group.
    others = load.holds(kin(layout), dates, {group for group, _ in parts} if layout.scope.continuous else ())
    planned = plan(content, load.run, others)
    comparison = load.compare(planned, blend.extras(planned.parts, [*others, *planned.holds]))
    tally.add_plan(planned, comparison.outranked, blend.warnings(comparison.left_out, comparison.mismatched))
    for table, counts, removed in map(structs.astuple, comparison.differences):
        tally.add_counts(table, counts)
        suspect = tally.guarded and guard.may_trip(planned, counts.removidas)
        if suspect and (excesses := guard.excesses(planned, removed, load.stored(layout, table, dates))):
            tally.stop(table, excesses, guard.describe(layout, load.removals(table, guard.SHOWN)))
    if planned.parts and layout.registers:
        update = not load.is_late()
        for register, columns in content.names():
            tally.add_counts(register.table, load.compare_names(register, columns, update=update).counts)


@contextmanager
def _timed(tally: Tally, stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    tally.note(f"Tempo de {stage}: {(perf_counter() - start) * 1000:.0f} ms.")
