"""The data tables. The domain decides what a load may change; the warehouse moves and compares rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct

from domain.batch import Batch, Part
from domain.changes.blend import Extras
from domain.changes.plan import Plan
from domain.changes.rank import Hold, Run
from domain.job import Claim, Counts, Outcome
from domain.layouts.model import Layout, Register, Table
from domain.processamento import Status
from domain.tipo import TipoArquivo


class Difference(Struct, frozen=True):
    """What a load would do to one table."""

    table: Table
    counts: Counts
    removed: Mapping[Part, int]


class Comparison(Struct, frozen=True):
    differences: Sequence[Difference]
    outranked: int
    """Listed rows that are skipped."""
    left_out: int = 0
    """Invoices that only the margin lists, and that are no rows."""
    mismatched: int = 0
    """Invoices whose quantities differ between sales and margin."""


class Rehearsal(Protocol):
    """A load up to the point of writing, which is all that a dry run does."""

    @property
    def run(self) -> Run: ...

    def add(self, batch: Batch) -> None: ...

    def holds(self, sources: Collection[str], dates: Collection[str], groups: Collection[str]) -> list[Hold]:
        """The scopes of the runs that are not undone. With no `groups`, in all of them."""

    def is_late(self) -> bool:
        """Whether a later upload of its tipo has been applied."""

    def compare(self, plan: Plan, extras: Extras | None) -> Comparison:
        """Once per layout, after its last batch."""

    def compare_names(self, register: Register, columns: Mapping[str, Sequence[str]], *, update: bool) -> Difference:
        """An empty value erases nothing."""

    def stored(self, layout: Layout, table: Table, dates: Collection[str]) -> Mapping[Part, int]:
        """How many rows each part had before this load."""

    def removals(self, table: Table, limit: int) -> Sequence[Mapping[str, object]]:
        """The keys of the first rows that would be removed."""


class Load(Rehearsal, Protocol):
    """One transaction."""

    def apply(self, holds: Sequence[Hold]) -> None:
        """Writes all that was compared, with its audit, and records the run's scope."""

    def commit(self, outcome: Outcome, outranked_by: Collection[Run]) -> None:
        """Keeps the outcome, and the rows only if it is `SUCESSO`. Raises `ClaimLost`."""


class Applied(Struct, frozen=True):
    """An upload, as an undo finds it."""

    status: Status
    runs: Sequence[Run]
    """Those that are not undone, oldest first."""


class Undo(Protocol):
    """One transaction, during which no load of the upload's lane runs."""

    def upload(self) -> Applied: ...

    def scope(self, run: Run) -> list[Hold]: ...

    def holds(self, sources: Collection[str], dates: Collection[str]) -> list[Hold]: ...

    def changers(self, run: Run, table: Table) -> set[Run]:
        """The runs, not undone, that have changed or removed rows which this one wrote."""

    def is_last(self, run: Run) -> bool:
        """Whether no run of its tipo, not undone, was applied after it."""

    def revert(self, run: Run, layout: Layout, table: Table, parts: Collection[Part]) -> None:
        """Restores what the run updated or removed, and removes what it inserted."""

    def revert_names(self, run: Run, register: Register) -> None:
        """Restores what the run updated."""

    def commit(self, run: Run, earlier: Run | None) -> None:
        """Drops the run's scope and rank, and queues again the uploads that it had outranked."""


class Warehouse(Protocol):
    def load(self, claim: Claim) -> AbstractContextManager[Load]: ...

    def rehearsal(self, tipo: TipoArquivo) -> AbstractContextManager[Rehearsal]:
        """A load as the newest upload, which compares without writing to any table or waiting for any lane."""

    def undo(self, processamento_id: int, autor: str, justificativa: str) -> AbstractContextManager[Undo]:
        """Raises `Refusal` if there is no such upload."""
