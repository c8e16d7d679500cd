"""Pages and exports of any data table."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from psycopg.sql import SQL, Composable, Identifier

from adapters.postgres.bi import keyset
from adapters.postgres.bi.history import history
from adapters.postgres.bi.shape import Column, Shape, fetch
from adapters.postgres.database import Database
from application.queries.tables import History, RowPage, Selection
from domain.errors import Codigo, Refusal

_CHUNK_BYTES = 256 * 1024
_FORMULA_STARTS = [ord(character) for character in "=+-@\t\r\n＝＋－＠"]


class PostgresTables:
    def __init__(self, database: Database, exports: Database) -> None:
        """An export goes at its client's pace, so exports have a pool to themselves."""
        self._database = database
        self._exports = exports

    def page(self, selection: Selection, limit: int, cursor: str | None = None) -> RowPage:
        key = keyset.resume(cursor, [selection.table])[1] if cursor else None
        with self._database.connection() as connection:
            shape = Shape.of(connection, selection.table)
            query = _select(shape.values("t"), shape, selection, key)
            found = fetch(connection, SQL("{} LIMIT {}").format(query, limit + 1))
        labels = shape.labels
        rows = [dict(zip(labels, values, strict=True)) for values in found[:limit]]
        return RowPage(rows, keyset.cursor_after(shape.name, shape, rows[-1]) if len(found) > limit else None)

    def csv(self, selection: Selection) -> Generator[bytes]:
        with self._exports.connection() as connection:
            shape = Shape.of(connection, selection.table)
            query = _select(SQL(", ").join(map(_csv_field, shape.columns)), shape, selection)
            with connection.cursor().copy(SQL("COPY ({}) TO STDOUT (FORMAT csv, HEADER)").format(query)) as lines:
                chunk = bytearray()
                for line in lines:
                    chunk += line
                    if len(chunk) >= _CHUNK_BYTES:
                        yield bytes(chunk)
                        chunk.clear()
        yield bytes(chunk)

    @contextmanager
    def scan(self, selection: Selection) -> Iterator[tuple[list[str], Iterable[Sequence[Any]]]]:
        with self._exports.transaction() as connection, connection.cursor("export") as rows:
            shape = Shape.of(connection, selection.table)
            rows.itersize = 2000
            rows.execute(_select(SQL(", ").join(map(_cell, shape.columns)), shape, selection).as_bytes(connection))
            yield shape.labels, rows

    def history(self, table: str, row_id: UUID) -> History:
        with self._database.connection() as connection:
            return history(connection, Shape.of(connection, table), row_id)


def _select(values: Composable, shape: Shape, selection: Selection, key: list[Any] | None = None) -> Composable:
    conditions = [keyset.after(shape, "t", key)]
    de, ate = selection.period.de, selection.period.ate
    if de or ate:
        if shape.date is None:
            raise _inapplicable("de e ate", "data")
        date = Identifier("t", shape.date)
        if de:
            since = SQL("{} >= {}").format(date, de.replace(day=1) if shape.monthly else de)
            # Given two lower bounds, the index may start from the period's, and walk all the earlier pages again.
            conditions.append(since if key is None else SQL("({}) IS TRUE").format(since))
        if ate:
            conditions.append(SQL("{} <= {}").format(date, ate))
    if selection.filial is not None:
        if all(column.name != "filial" for column in shape.columns):
            raise _inapplicable("filial", "filial")
        conditions.append(SQL("t.filial = {}").format(selection.filial))
    return SQL("SELECT {} FROM {} t WHERE {} ORDER BY {}").format(
        values, shape.table, SQL(" AND ").join(conditions), shape.order("t")
    )


def _inapplicable(parameter: str, column: str) -> Refusal:
    return Refusal(Codigo.REQUISICAO_INVALIDA, f"Esta tabela não tem {column}: retire o filtro {parameter}.")


def _cell(column: Column) -> Composable:
    value = column.value("t")
    return SQL("{}::text").format(value) if column.type in ("uuid", "jsonb") else value


def _csv_field(column: Column) -> Composable:
    value = column.value("t")
    if column.type == "text":
        value = SQL("CASE WHEN ascii({0}) = ANY({1}) THEN '''' || {0} ELSE {0} END").format(value, _FORMULA_STARTS)
    elif column.type == "boolean":
        value = SQL("{}::text").format(value)
    return SQL("{} AS {}").format(value, Identifier(column.label))
