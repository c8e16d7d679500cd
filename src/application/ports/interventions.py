"""An administrator's ways to put an ended upload back in the queue."""

from typing import Protocol

from domain.access import Reason


class Interventions(Protocol):
    """Each is audited with the change, and returns whether the upload moved: `None` if there is no such upload."""

    def confirm(self, processamento_id: int, remover: bool, reason: Reason) -> bool | None:
        """Moves it only if the removal guard stopped it."""

    def reapply(self, processamento_id: int, reason: Reason) -> bool | None:
        """Moves it, as the newest, only if it has ended."""
