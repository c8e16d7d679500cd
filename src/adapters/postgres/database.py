"""The connection pool, and the one place where a lost server becomes `Unavailable`."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import PQGen
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool

from application.ports.clock import BUSINESS_ZONE
from domain.errors import Unavailable

SILENCE_S = 2
"""How long a statement may go unanswered before the server is asked whether it is alive."""

OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "connect_timeout": 4,
    # A peer that vanished sends no reset.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}

_OUTAGES = (psycopg.OperationalError, errors.IdleInTransactionSessionTimeout, errors.ReadOnlySqlTransaction)


class _Watched(psycopg.Connection[TupleRow]):
    """Tells a slow statement from a frozen server, which no time limit can: the latter takes no new connection."""

    url: str

    def wait[T](self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watch(gen), *args, **kwargs)

    def _watch[T](self, gen: PQGen[T]) -> PQGen[T]:
        try:
            wanted, heard = next(gen), monotonic()
            while True:
                if ready := (yield wanted):
                    heard = monotonic()
                elif monotonic() - heard > SILENCE_S:
                    self._hang_up_if_frozen()
                    heard = monotonic()
                wanted = gen.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _hang_up_if_frozen(self) -> None:
        try:
            psycopg.connect(self.url, **OPTIONS).close()
        except errors.ConnectionTimeout:
            self.pgconn.finish()
            raise
        except psycopg.OperationalError:
            return  # A refusal, such as "too many clients", is an answer.


class Database:
    def __init__(self, url: str, *, size: int = 20) -> None:
        self.url = url
        self._pool = ConnectionPool(
            url,
            connection_class=_Watched,
            kwargs=OPTIONS,
            min_size=1,
            max_size=size,
            max_idle=60,
            timeout=5,
            configure=self._configure,
            check=self._check,
            # The pool's own back-off grows to minutes. This retries briskly, but only while someone waits.
            reconnect_timeout=0.25,
            reconnect_failed=self._reconnect,
            open=True,
        )

    @contextmanager
    def connection(self) -> Iterator[psycopg.Connection]:
        """In autocommit. Its times and dates are São Paulo's."""
        try:
            with self._pool.connection() as connection:
                yield connection
        except errors.ProgramLimitExceeded:
            raise  # It is the data that is at fault, and waiting would not help.
        except _OUTAGES as error:
            raise Unavailable("PostgreSQL") from error

    @contextmanager
    def transaction(self) -> Iterator[psycopg.Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    def close(self) -> None:
        self._pool.close(timeout=1)

    def _configure(self, connection: _Watched) -> None:
        connection.url = self.url
        connection.execute("SELECT set_config('TimeZone', %s, false)", [BUSINESS_ZONE.key])

    def _check(self, connection: _Watched) -> None:
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            # After a restart they are all dead, and the pool would sleep between one and the next.
            self._pool.drain()
            raise

    def _reconnect(self, _: object) -> None:
        if self._pool.get_stats()["requests_waiting"]:
            self._pool.check()
