"""Keeps a worker's slots busy: claims jobs, renews their leases, and sees each to an end."""

import logging
import threading
import time
from collections.abc import Callable

from application.ports.jobs import Jobs, Runner
from application.recover import log_fields, set_back
from domain.attempts import LEASE, Interrupted, Setback
from domain.errors import Unavailable
from domain.job import Claim

log = logging.getLogger(__name__)


class Dispatch:
    def __init__(self, jobs: Jobs, runner: Runner, slots: int, seconds: Callable[[], float] = time.monotonic) -> None:
        self._jobs = jobs
        self._runner = runner
        self._slots = slots
        self._seconds = seconds
        self._deadlines: dict[Claim, float] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._handing_back = threading.Event()

    def fill(self, on_end: Callable[[], None]) -> None:
        """Starts jobs until the slots or the jobs run out. One thread calls it. `on_end` says that a slot is free."""
        while not self._closed and len(self._deadlines) < self._slots and (claim := self._jobs.claim()):
            with self._changed:
                self._deadlines[claim] = self._seconds() + LEASE
            threading.Thread(target=self._process, args=[claim, on_end], daemon=True).start()

    def renew(self) -> None:
        with self._changed:
            claims = list(self._deadlines)
        if not claims:
            return
        standing = self._jobs.renew(claims)
        with self._changed:
            for claim in self._deadlines:
                if claim.token in standing:
                    self._deadlines[claim] = self._seconds() + LEASE

    def drain(self, patience: float) -> None:
        """Claims no more, lets the jobs run for `patience` seconds, and hands back those that have not ended."""
        self._closed = True
        with self._changed:
            self._changed.wait_for(lambda: not self._deadlines, patience)
            self._handing_back.set()
            # If PostgreSQL is frozen they cannot be handed back, and their leases will lapse.
            self._changed.wait_for(lambda: not self._deadlines, 2)

    def _process(self, claim: Claim, on_end: Callable[[], None]) -> None:
        started = self._seconds()
        try:
            outcome = self._runner.run(claim, lambda: self._reason_to_stop(claim))
            result = {"status": outcome.status, "ms": round((self._seconds() - started) * 1000)}
            log.info("job ended", extra=log_fields(claim) | result)
        except Interrupted as interrupted:
            self._hand_back(claim, interrupted.setback)
        finally:
            with self._changed:
                del self._deadlines[claim]
                self._changed.notify_all()
            on_end()

    def _reason_to_stop(self, claim: Claim) -> Setback | None:
        if self._handing_back.is_set():
            return Setback.SHUTDOWN
        # Unrenewed, the claim is lost or PostgreSQL is out of reach: the time cap must not run out on that.
        return Setback.OUTAGE if self._seconds() > self._deadlines[claim] else None

    def _hand_back(self, claim: Claim, setback: Setback) -> None:
        while True:
            try:
                return set_back(self._jobs, claim, setback)
            except Unavailable:
                if self._handing_back.wait(1):
                    return None
