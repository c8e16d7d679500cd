"""Which upload has the say where two of them speak of the same thing."""

from collections.abc import Iterable

from msgspec import Struct

from domain.batch import Part
from domain.layouts import LAYOUTS, PROFILES
from domain.layouts.model import Layout
from domain.tipo import TipoArquivo


class Run(Struct, frozen=True):
    """One load of one upload."""

    id: int
    """Grows in the order in which the runs of a lane were applied."""
    processamento_id: int
    tipo: TipoArquivo
    ordem: int
    ordem_lote: int
    current: bool = True
    """Only an upload's last run has a rank."""


class Hold(Struct, frozen=True, gc=False):
    """One part of a run's scope."""

    run: Run
    source: str
    part: Part
    whole: bool
    """False if the run speaks only for its `items`."""
    items: frozenset[str]
    last_day: bool
    applied: bool
    """False where another upload outranked the run."""

    def outranks(self, run: Run, *, last_day: bool) -> bool:
        """Whether it stands against `run`, for which this is, or is not, the `last_day`."""
        mine, theirs = PROFILES[self.run.tipo].prevails, PROFILES[run.tipo].prevails
        if mine != theirs and not (self.last_day if mine else last_day):
            return mine
        return self.run.ordem > run.ordem


def kin(layout: Layout) -> list[str]:
    """The sources whose rows end up in the same table as this one's, itself included."""
    return [other.source for other in LAYOUTS.values() if other.target == layout.target]


def applied_over(own: Iterable[Hold], others: Iterable[Hold]) -> set[Run]:
    """The runs that were applied later, somewhere that the `own` holds were: they stand in the way of an undo."""
    applied = {hold.part: hold for hold in own if hold.applied}
    by_date = {date: hold for (_, date), hold in applied.items()}

    def beneath(other: Hold) -> Hold | None:
        same_date = by_date.get(other.part[1])
        # A source with no groups speaks for all of them.
        if same_date and not all(LAYOUTS[hold.source].scope.group for hold in (other, same_date)):
            return same_date
        return applied.get(other.part)

    return {other.run for other in others if other.applied and (mine := beneath(other)) and other.run.id > mine.run.id}


def name_uploads(runs: Iterable[Run]) -> str:
    ids = sorted({run.processamento_id for run in runs})
    return f"processamento{'s' if len(ids) > 1 else ''} {', '.join(map(str, ids))}"
