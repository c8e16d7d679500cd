"""The time."""

import datetime as dt
from typing import Protocol
from zoneinfo import ZoneInfo

BUSINESS_ZONE = ZoneInfo("America/Sao_Paulo")


class Clock(Protocol):
    def now(self) -> dt.datetime:
        """In `BUSINESS_ZONE`, whatever the machine's."""

    def today(self) -> dt.date:
        return self.now().date()
