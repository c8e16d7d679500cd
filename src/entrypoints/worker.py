"""A worker: a few chores, each in a thread of its own so that one that hangs holds up no other."""

import logging
import signal
import threading
from collections.abc import Callable

from dishka import Container

from application.archive import Archive
from application.dispatch import Dispatch
from application.notify import Notify
from application.ports.jobs import Hints, Runner
from application.recover import Recover
from domain.attempts import LEASE
from domain.errors import Unavailable
from entrypoints.settings import Settings

log = logging.getLogger(__name__)

PATIENCE = 5
"""Seconds that running jobs get after `SIGTERM`. Container engines kill at ten."""


class Chore(threading.Thread):
    """Runs at once, and again when it is rung, when it returns true, or after `every` seconds. No error ends it."""

    def __init__(self, name: str, action: Callable[[], object], every: float) -> None:
        super().__init__(name=name, daemon=True)
        self._action = action
        self._every = every
        self._bell = threading.Event()
        self._dismissed = False
        self._waiting = False

    def ring(self) -> None:
        self._bell.set()

    def dismiss(self) -> None:
        self._dismissed = True
        self.ring()

    def run(self) -> None:
        while not self._dismissed:
            if not self._try():
                self._bell.wait(self._every)
            self._bell.clear()

    def _try(self) -> object:
        was_waiting, self._waiting = self._waiting, False
        try:
            more = self._action()
        except Unavailable as error:
            self._waiting = True
            if not was_waiting:
                log.warning("waiting for a service", extra={"chore": self.name, "service": str(error)})
            return False
        except Exception:
            log.exception("chore failed", extra={"chore": self.name})
            return False
        if was_waiting:
            log.info("service is back", extra={"chore": self.name})
        return more


def work(container: Container) -> None:
    """Returns after `SIGTERM` or Ctrl-C, with every job ended or handed back."""
    dispatch, recover, hints = container.get(Dispatch), container.get(Recover), container.get(Hints)
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    def job_ended() -> None:
        claiming.ring()
        notifying.ring()

    def take_back() -> None:
        if recover():
            job_ended()

    # Its period is the sweep that finds the work whose hint was lost.
    claiming = Chore("claim", lambda: dispatch.fill(job_ended), every=1)
    notifying = Chore("notify", container.get(Notify), every=1)
    chores = [
        Chore("warm", container.get(Runner).warm, every=1),
        Chore("backfill", container.get(Archive).backfill, every=10),
        *([Chore("recover", take_back, every=1)] if container.get(Settings).app_recovery_enabled else []),
        Chore("listen", lambda: hints.listen(claiming.ring), every=1),
        claiming,
        notifying,
    ]
    for chore in (*chores, Chore("renew", dispatch.renew, every=LEASE / 6)):
        chore.start()
    log.info("worker started")

    stop.wait()
    log.info("worker stopping")
    for chore in chores:
        chore.dismiss()
    claiming.join(1)  # A claim that is on its way must be among those handed back.
    dispatch.drain(PATIENCE)
    notifying.join(1)
