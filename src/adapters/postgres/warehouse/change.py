"""What is to change in one table: found by comparing, then written with its audit in one statement."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from psycopg import Connection
from psycopg.rows import dict_row
from psycopg.sql import quote

from adapters.postgres.warehouse.relations import BOOKKEEPING, listing, part_of, same, value_columns
from application.ports.warehouse import Difference
from domain.batch import Part
from domain.changes.rank import Run
from domain.job import Counts
from domain.layouts.model import Layout, Table


class Signature(Struct, frozen=True):
    """Who makes a change, for the audit."""

    run: Run
    autor: str
    justificativa: str | None
    undoing: bool = False


class Change:
    """A temporary table of rows as they are to become: with an `action`, and the `id` if they have one."""

    def __init__(self, connection: Connection, table: Table, values: Sequence[str], query: str) -> None:
        self._connection = connection
        self.table = table
        self._written = (*values, "processamento_id", "execucao_id")
        self._name = f"change_{table.name}"
        self._size = connection.execute(f"CREATE TEMP TABLE {self._name} ON COMMIT DROP AS {query}").rowcount

    def difference(self, layout: Layout | None = None, *, inserted: int = 0) -> Difference:
        """`inserted` rows are in the table already."""
        execute = self._connection.execute
        totals = Counter[str](dict(execute(f"SELECT action, count(*) FROM {self._name} GROUP BY 1").fetchall()))
        removed: dict[Part, int] = {}
        if layout and totals["remove"]:
            query = f"SELECT {part_of(layout, 'c')}, count(*) FROM {self._name} c WHERE action = 'remove' GROUP BY 1, 2"
            removed = {(group, date): count for group, date, count in execute(query).fetchall()}
        return Difference(self.table, Counts(inserted + totals["insert"], totals["update"], totals["remove"]), removed)

    def removals(self, limit: int) -> list[dict[str, object]]:
        key = listing(self.table.key)
        query = f"SELECT {key} FROM {self._name} WHERE action = 'remove' ORDER BY {key} LIMIT {limit}"
        return self._connection.cursor(row_factory=dict_row).execute(query).fetchall()

    def write(self, signature: Signature) -> None:
        if not self._size:
            return
        table, run = self.table, signature.run
        row = (*BOOKKEEPING, *table.key, *value_columns(self._connection, table))
        self._connection.execute(
            f"""
            WITH written AS (
                MERGE INTO {table.name} t USING {self._name} c ON t.id = c.id
                WHEN MATCHED AND c.action = 'remove' THEN DELETE
                WHEN MATCHED THEN UPDATE SET ({listing(self._written)}) = ({listing(self._written, "c")})
                WHEN NOT MATCHED THEN INSERT (id, {listing((*table.key, *self._written))})
                    VALUES (coalesce(c.id, uuidv7()), {listing((*table.key, *self._written), "c")})
                RETURNING merge_action() AS action, old.*
            )
            INSERT INTO {table.name}_audit ({listing(row)}, tipo_alteracao, atualizado_por, justificativa,
                alterado_por_processamento_id, alterado_por_execucao_id, ao_desfazer)
            SELECT {listing(row)}, CASE action WHEN 'DELETE' THEN 'REMOCAO' ELSE 'ALTERACAO' END,
                {quote(signature.autor)}, {quote(signature.justificativa)},
                {run.processamento_id}, {run.id}, {signature.undoing}
            FROM written WHERE action <> 'INSERT'
            """
        )


def compare(
    run: Run,
    table: Table,
    values: Sequence[str],
    *,
    wanted: str,
    stored: str,
    updates: str = "true",
    removes: str | None = None,
) -> str:
    """The query for a `Change` from the `stored` rows (`t`) to the `wanted` ones (`s`), as far as allowed."""
    unlisted = f"s.{table.key[0]} IS NULL"
    return f"""
        SELECT t.id, CASE WHEN t.id IS NULL THEN 'insert' WHEN {unlisted} THEN 'remove' ELSE 'update' END AS action,
            {", ".join(f"coalesce(s.{column}, t.{column}) AS {column}" for column in table.key)},
            {listing(values, "s")}, {run.processamento_id} AS processamento_id, {run.id} AS execucao_id
        FROM {wanted} s {"FULL" if removes else "LEFT"} JOIN {stored} t ON {same(table.key, "s", "t")}
        WHERE CASE
            WHEN t.id IS NULL THEN true
            WHEN {unlisted} THEN {removes or "false"}
            ELSE ({listing(values, "s")}) IS DISTINCT FROM ({listing(values, "t")}) AND {updates}
        END
    """
