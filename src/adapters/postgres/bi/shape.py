"""What a data table looks like to a reader: the layouts say what it means, and the catalog what it holds."""

import datetime as dt
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, Self

from msgspec import Struct
from psycopg import Connection
from psycopg.sql import SQL, Composable, Identifier
from psycopg.types.json import set_json_loads

from application.queries.tables import Row
from domain.layouts import LAYOUTS
from domain.layouts.model import Kind

_COLUMNS = """
    SELECT attname, format_type(atttypid, NULL), array_position(indkey::int2[], attnum)
    FROM pg_attribute
    JOIN pg_constraint ON conrelid = attrelid AND contype = 'u'
    JOIN pg_index ON indexrelid = conindid
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attname <> 'execucao_id'
    ORDER BY attname = 'processamento_id', attnum
"""
_KEY_TYPES = {"date": dt.date, "integer": int, "numeric": Decimal}


class Column(Struct, frozen=True):
    name: str
    type: str
    label: str
    """Its name in a reply."""

    def value(self, alias: str) -> Composable:
        column = Identifier(alias, self.name)
        return SQL("trim_scale({})").format(column) if self.type == "numeric" else column


class Shape(Struct, frozen=True):
    name: str
    columns: tuple[Column, ...]
    key: tuple[Column, ...]
    """In the order of its index, which a layout need not follow."""
    date: str | None
    """The column that a period selects by."""
    monthly: bool

    @classmethod
    def of(cls, connection: Connection, table: str) -> Self:
        found = connection.execute(_COLUMNS, [table]).fetchall()
        columns = {name: Column(name, type_, _camel(name)) for name, type_, _ in found}
        key = sorted((place, name) for name, _, place in found if place is not None)
        dates = [
            field
            for layout in LAYOUTS.values()
            for field in layout.fields
            if layout.table.name == table and field.column == layout.scope.date
        ]
        return cls(
            name=table,
            columns=tuple(columns.values()),
            key=tuple(columns[name] for _, name in key),
            date=dates[0].column if dates else None,
            monthly=any(field.kind is Kind.MONTH for field in dates),
        )

    @property
    def table(self) -> Composable:
        return Identifier(self.name)

    @property
    def audit(self) -> Composable:
        return Identifier(f"{self.name}_audit")

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns]

    @property
    def key_types(self) -> list[type]:
        return [_KEY_TYPES.get(column.type, str) for column in self.key]

    def values(self, alias: str) -> Composable:
        return SQL(", ").join(column.value(alias) for column in self.columns)

    def names(self, alias: str) -> Composable:
        return _listed(alias, self.columns)

    def order(self, alias: str) -> Composable:
        return _listed(alias, self.key)

    def row(self, values: Sequence[Any]) -> Row:
        return dict(zip(self.labels, values, strict=True))

    def key_of(self, row: Row) -> Row:
        return {column.label: row[column.label] for column in self.key}


def fetch(connection: Connection, query: Composable) -> list[tuple[Any, ...]]:
    """Numbers inside JSON stay exact too. The query holds its values, as its best plan depends on them."""
    with connection.cursor() as cursor:
        set_json_loads(partial(json.loads, parse_float=Decimal), cursor)
        return cursor.execute(query.as_bytes(connection), prepare=False).fetchall()


def _listed(alias: str, columns: Iterable[Column]) -> Composable:
    return SQL(", ").join(Identifier(alias, column.name) for column in columns)


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
