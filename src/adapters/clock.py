"""The machine's clock."""

import datetime as dt

from application.ports.clock import BUSINESS_ZONE, Clock


class SystemClock(Clock):
    def now(self) -> dt.datetime:
        return dt.datetime.now(BUSINESS_ZONE)
