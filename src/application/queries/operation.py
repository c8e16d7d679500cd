"""What an operator watches."""

import math
from typing import Protocol

from msgspec import Struct

DURATION_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, math.inf]
"""Upper bounds, in seconds."""


class Backlog(Struct, frozen=True):
    tipo: str
    pending: int
    running: int
    failed: int
    oldest_pending_seconds: float


class Durations(Struct, frozen=True):
    """Of every load that has ended this way."""

    tipo: str
    status: str
    at_most: list[int]
    """How many took no longer than each of `DURATION_BUCKETS`."""
    seconds: float


class Figures(Struct, frozen=True):
    backlog: list[Backlog]
    durations: list[Durations]
    unsent_notifications: int


class Operation(Protocol):
    def figures(self) -> Figures: ...
