"""Rows on their way in: a temporary table per data table, filled by COPY."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from psycopg import Connection, Copy

from adapters.postgres.warehouse.relations import listing, same, value_columns
from domain.layouts.model import Table


class Copier:
    """Leaves each COPY open until the connection is needed, so PostgreSQL works while the next batch is read."""

    def __init__(self, connection: Connection, stack: ExitStack) -> None:
        """`stack` is the caller's, so that a failure aborts the open COPY."""
        self._connection = connection
        self._stack = stack
        self._open: dict[str, Copy] = {}

    def send(self, table: str, columns: Mapping[str, Sequence[str]], constants: Mapping[str, int]) -> None:
        end = "".join(f"\t{value}" for value in constants.values()) + "\n"
        lines = end.join(map("\t".join, zip(*columns.values(), strict=True))) + end
        data = lines.replace("\\", "\\\\").encode()
        statement = f"COPY {table} ({listing([*columns, *constants])}) FROM STDIN (NULL '')"
        if statement not in self._open:
            copy = self._stack.enter_context(self.idle().cursor().copy(statement))
            self._open[statement] = copy
        self._open[statement].write(data)

    def idle(self) -> Connection:
        """The connection, once it has taken in all that was sent."""
        self._open.clear()
        self._stack.close()
        return self._connection


class Stage:
    """The listed rows of one table."""

    def __init__(self, copier: Copier, table: Table) -> None:
        self.table = table
        self.name = f"listed_{table.name}"
        self.values = value_columns(copier.idle(), table)
        self._copier = copier
        self._shapes: dict[frozenset[str], int] = {}
        copier.idle().execute(
            f"CREATE TEMP TABLE {self.name} ON COMMIT DROP AS "
            f"SELECT {listing([*table.key, *self.values])}, 0::smallint AS shape FROM {table.name} WITH NO DATA"
        )

    def add(self, columns: Mapping[str, Sequence[str]], keeps: frozenset[str]) -> None:
        """In the columns that these rows `keep`, an empty value stands for the stored one."""
        self._copier.send(self.name, columns, {"shape": self._shapes.setdefault(keeps, len(self._shapes))})

    def fill(self, stored: str) -> None:
        """Completes the rows from the `stored` relation."""
        for keeps, shape in self._shapes.items():
            if keeps:
                self._copier.idle().execute(
                    f"UPDATE {self.name} s SET {', '.join(f'{c} = coalesce(s.{c}, t.{c})' for c in keeps)} "
                    f"FROM {stored} t WHERE {same(self.table.key, 's', 't')} AND s.shape = {shape} "
                    f"AND num_nonnulls({listing(keeps, 't')}) > 0 AND num_nulls({listing(keeps, 's')}) > 0"
                )
