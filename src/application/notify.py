"""Sends one message for each lote that is complete."""

import logging

from application.ports.notices import Notice, Notifier, Outbox, Undelivered
from domain.attempts import back_off
from domain.notice import compose

log = logging.getLogger(__name__)

LONGEST_WAIT = 300.0


class Notify:
    """Where no worker has a notifier it drops what is owed, so that turning one on later floods no chat."""

    def __init__(self, outbox: Outbox, notifier: Notifier | None, public_url: str) -> None:
        self._outbox = outbox
        self._notifier = notifier
        self._public_url = public_url
        self._delivered: Notice | None = None

    def __call__(self) -> bool:
        """Sends at most one. Returns whether there may be more."""
        if self._notifier is None:
            self._outbox.discard()
            return False
        self._settle()
        if (notice := self._outbox.take()) is None:
            return False
        try:
            self._notifier.send(compose(notice.lote, notice.items, self._public_url))
        except Undelivered as error:
            delay = error.retry_after or back_off(notice.failures, LONGEST_WAIT)
            log.warning("notification failed", extra={"lote": str(notice.lote), "cause": str(error), "retry_s": delay})
            self._outbox.defer(notice, delay, everything=error.retry_after is not None)
            return True
        log.info("notification sent", extra={"lote": str(notice.lote)})
        self._delivered = notice
        self._settle()
        return True

    def _settle(self) -> None:
        """A delivery is remembered until it is on record, so an outage just after it repeats no message."""
        if self._delivered:
            self._outbox.sent(self._delivered)
            self._delivered = None
