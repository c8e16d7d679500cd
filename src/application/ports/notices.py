"""The messages that are owed, and where they go."""

from typing import Protocol
from uuid import UUID

from msgspec import Struct

from domain.notice import Item


class Notice(Struct, frozen=True):
    """A lote as it was at one moment when all its items had ended."""

    lote: UUID
    items: list[Item]
    debts: list[int]
    """What sending it settles. A lote that is reprocessed meanwhile is owed another."""
    failures: int


class Outbox(Protocol):
    """Every method raises `Unavailable`."""

    def take(self) -> Notice | None:
        """The oldest that is due. No other worker gets it for longer than a send can take."""

    def sent(self, notice: Notice) -> None: ...

    def defer(self, notice: Notice, delay: float, *, everything: bool = False) -> None:
        """Holds it back, or every notice, for `delay` seconds."""

    def discard(self) -> None:
        """Forgets what is owed for complete lotes, without marking them as notified.

        Does nothing within a day of a `take`: another worker can send them.
        """


class Undelivered(Exception):
    """Its text is safe to log."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Notifier(Protocol):
    def send(self, text: str) -> None:
        """Raises `Undelivered`."""
