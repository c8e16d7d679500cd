"""Keeps PostgreSQL busy while the workbook is still being read."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

from psycopg import Connection, Copy

from adapters.postgres.warehouse.relations import listing

_BACKLOG = 32
"""Batches and statements that may wait for their turn, which bounds the memory that they take."""


class Copier:
    """Sends rows and statements in order, from a thread. A failure is raised by a later call."""

    def __init__(self, connection: Connection, thread: Executor, copying: ExitStack) -> None:
        self._connection = connection
        self._thread = thread
        self._copying = copying
        self._open: dict[str, Copy] = {}
        self._backlog: deque[Future[object]] = deque()

    def send(self, table: str, columns: Mapping[str, Sequence[str]], constants: Mapping[str, int]) -> None:
        end = "".join(f"\t{value}" for value in constants.values()) + "\n"
        lines = end.join(map("\t".join, zip(*columns.values(), strict=True))) + end
        statement = f"COPY {table} ({listing([*columns, *constants])}) FROM STDIN (NULL '')"
        self._queue(partial(self._write, statement, lines.replace("\\", "\\\\").encode()))

    def run(self, statement: str) -> None:
        self._queue(lambda: self._free().execute(statement))

    def idle(self) -> Connection:
        """The connection, once it has done all that was sent."""
        self._wait(until=0)
        return self._free()

    def _queue(self, work: Callable[[], object]) -> None:
        self._wait(until=_BACKLOG)
        self._backlog.append(self._thread.submit(work))

    def _wait(self, until: int) -> None:
        while len(self._backlog) > until:
            self._backlog.popleft().result()

    def _write(self, statement: str, data: bytes) -> None:
        if statement not in self._open:
            self._open[statement] = self._copying.enter_context(self._free().cursor().copy(statement))
        self._open[statement].write(data)

    def _free(self) -> Connection:
        self._open.clear()
        self._copying.close()
        return self._connection


@contextmanager
def copier(connection: Connection) -> Iterator[Copier]:
    """On a failure the thread stops first, and then the open COPY is aborted."""
    with ExitStack() as copying:
        thread = ThreadPoolExecutor(1)
        try:
            yield Copier(connection, thread, copying)
        finally:
            thread.shutdown(cancel_futures=True)
