"""Takes back the jobs that stopped short of an outcome."""

import logging
import math
import time
from collections.abc import Callable

from application.ports.jobs import Jobs
from domain.attempts import Setback, back_off, last_straw
from domain.errors import Unavailable
from domain.job import Claim

log = logging.getLogger(__name__)

LONGEST_WAIT = 8.0
"""Seconds between tries while a service is down."""


def log_fields(claim: Claim) -> dict[str, object]:
    return {"lote": str(claim.lote), "processamento": claim.processamento_id, "tipo": claim.tipo}


def set_back(jobs: Jobs, claim: Claim, setback: Setback) -> None:
    """Queues the workbook again, or ends it if it has had its attempts."""
    failures = jobs.failures(claim)
    if outcome := last_straw(setback, failures.attempts):
        jobs.abandon(claim, outcome)
    else:
        jobs.release(claim, setback, back_off(failures.outages, LONGEST_WAIT) if setback is Setback.OUTAGE else 0)
    log.warning("job interrupted", extra=log_fields(claim) | {"cause": setback.name, "gave_up": bool(outcome)})


class Recover:
    """Sets back every claim whose lease has run out. Called all the time, it also knows when PostgreSQL was down."""

    def __init__(self, jobs: Jobs, seconds: Callable[[], float] = time.monotonic) -> None:
        self._jobs = jobs
        self._seconds = seconds
        self._last_outage = -math.inf

    def __call__(self) -> int:
        """Returns how many there were."""
        try:
            lapses = self._jobs.lapsed()
        except Unavailable:
            self._last_outage = self._seconds()
            raise
        now = self._seconds()
        for lapse in lapses:
            could_not_renew = lapse.server_restarted or now - lapse.silent_for < self._last_outage
            set_back(self._jobs, lapse.claim, Setback.OUTAGE if could_not_renew else Setback.LAPSE)
        return len(lapses)
