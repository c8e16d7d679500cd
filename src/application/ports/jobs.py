"""The queue, the hint that it has work, and what runs that work."""

from collections.abc import Callable, Collection
from typing import IO, Protocol
from uuid import UUID

from msgspec import Struct

from domain.attempts import Setback
from domain.job import Claim, Outcome
from domain.tipo import TipoArquivo


class Lapse(Struct, frozen=True):
    """A claim whose lease has run out."""

    claim: Claim
    silent_for: float
    """Seconds since it was last renewed."""
    server_restarted: bool
    """Whether PostgreSQL has started since then."""


class Failures(Struct, frozen=True):
    attempts: int = 0
    outages: int = 0
    """In a row."""


class Jobs(Protocol):
    """Every method raises `Unavailable`. With a claim that no longer stands, none of them writes."""

    def claim(self) -> Claim | None:
        """The oldest workbook that is first in a lane where nothing runs."""

    def renew(self, claims: Collection[Claim]) -> set[UUID]:
        """Returns the tokens of those that still stand."""

    def lapsed(self) -> list[Lapse]: ...

    def failures(self, claim: Claim) -> Failures: ...

    def release(self, claim: Claim, setback: Setback, delay: float = 0) -> None:
        """Ends the claim's database session and puts the workbook back in its place, to run after `delay` seconds."""

    def abandon(self, claim: Claim, outcome: Outcome) -> None:
        """Ends the claim's database session, and the workbook too."""


class Waker(Protocol):
    def wake(self) -> None:
        """Hints to the workers that there may be work. It never blocks and never fails."""


class Hints(Protocol):
    def listen(self, on_hint: Callable[[], None]) -> None:
        """Blocks until the hints' carrier is lost, and then raises `Unavailable`."""


class Runner(Protocol):
    """Reads workbooks where they can hurt nothing else, under caps on memory and time."""

    def warm(self) -> None:
        """Gets ready for the next job, so that it does not pay for the start."""

    def run(self, claim: Claim, cancelled: Callable[[], Setback | None]) -> Outcome:
        """Loads and commits, or stops as soon as `cancelled` gives a reason. Raises `Interrupted`."""

    def rehearse(self, tipo: TipoArquivo, content: IO[bytes]) -> Outcome:
        """The dry run. A workbook that kills its reader or passes a cap gives an `ERRO`. Raises `Unavailable`."""
