"""One view of the database for all the statements of an answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import Connection

from adapters.postgres.database import Database


@contextmanager
def snapshot(database: Database) -> Iterator[Connection]:
    with database.transaction() as connection:
        # Compiling these statements takes longer than running them.
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off")
        yield connection
