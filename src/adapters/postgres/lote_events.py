"""Hears the workers announce that an item has ended: one connection and one thread for all who wait."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from uuid import UUID

import psycopg

from adapters.postgres.database import OPTIONS, Database

_PAUSE_S = 0.25


class PostgresLoteEvents:
    def __init__(self, database: Database) -> None:
        self._url = database.url
        self._watchers: dict[object, tuple[str, Callable[[], object]]] = {}
        self._closed = Event()
        Thread(target=self._listen, name="lote-events", daemon=True).start()

    @contextmanager
    def watch(self, lote: UUID, on_change: Callable[[], object]) -> Iterator[None]:
        self._watchers[key := object()] = (str(lote), on_change)
        try:
            yield
        finally:
            del self._watchers[key]

    def close(self) -> None:
        self._closed.set()

    def _listen(self) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), psycopg.connect(self._url, **OPTIONS) as connection:
                connection.execute("LISTEN xls_lote")
                self._tell(None)  # Anything may have ended while nobody listened.
                while not self._closed.is_set():
                    for notice in connection.notifies(timeout=_PAUSE_S):
                        self._tell(notice.payload)
            self._closed.wait(_PAUSE_S)

    def _tell(self, lote: str | None) -> None:
        for watched, on_change in self._watchers.copy().values():
            if lote in (None, watched):
                on_change()
