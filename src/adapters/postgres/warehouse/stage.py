"""Rows on their way in: a temporary table per data table, filled by COPY."""

from collections.abc import Mapping, Sequence

from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.relations import listing, same, value_columns
from domain.layouts.model import Table


class Stage:
    """The listed rows of one table."""

    def __init__(self, copier: Copier, table: Table) -> None:
        self.table = table
        self.name = f"listed_{table.name}"
        self.values = value_columns(copier.idle(), table)
        self._copier = copier
        self._shapes: dict[frozenset[str], int] = {}
        copier.run(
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
                self._copier.run(
                    f"UPDATE {self.name} s SET {', '.join(f'{c} = coalesce(s.{c}, t.{c})' for c in keeps)} "
                    f"FROM {stored} t WHERE {same(self.table.key, 's', 't')} AND s.shape = {shape} "
                    f"AND num_nonnulls({listing(keeps, 't')}) > 0 AND num_nulls({listing(keeps, 's')}) > 0"
                )
