"""Which days of which branches still lack a workbook."""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum, auto

from application.ports.clock import Clock
from application.queries.coverage import BranchDay, Coverage
from application.queries.tables import Period


class DayState(StrEnum):
    COMPLETE = auto()
    IDLE = auto()
    """A sales report covers it, and nothing was sold."""
    NOT_DUE = auto()
    NO_SALES = auto()
    NO_MARGIN = auto()
    NO_FILE = auto()


def state_of(day: BranchDay, today: dt.date) -> DayState:
    """Rows decide, where there are any: a file that spans a day and has skipped it leaves a gap all the same."""
    if day.vendas.linhas and day.margem.linhas:
        return DayState.COMPLETE
    if day.dia >= today:
        return DayState.NOT_DUE
    if day.vendas.linhas:
        return DayState.NO_MARGIN
    if day.vendas.processamentos and not day.margem.linhas:
        return DayState.IDLE
    return DayState.NO_SALES if day.margem.processamentos else DayState.NO_FILE


@dataclass
class FindGaps:
    coverage: Coverage
    clock: Clock

    def __call__(self, period: Period) -> dict[str, list[tuple[BranchDay, DayState]]]:
        """Every day of the period, by branch."""
        today, branches = self.clock.today(), dict[str, list[tuple[BranchDay, DayState]]]()
        for day in self.coverage.calendar(period).itens:
            branches.setdefault(day.filial, []).append((day, state_of(day, today)))
        return branches

    def recent(self) -> Period:
        """Five weeks, from Sunday to Saturday, that end with this one."""
        today = self.clock.today()
        sunday = today - dt.timedelta(today.isoweekday() % 7)
        return Period(sunday - dt.timedelta(weeks=4), sunday + dt.timedelta(6))
