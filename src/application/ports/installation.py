"""The database as a whole."""

from typing import Protocol


class Installation(Protocol):
    def name(self) -> str: ...

    def empty(self) -> None:
        """Removes every row of this service's tables, and keeps the schema."""
