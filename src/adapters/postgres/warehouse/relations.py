"""SQL fragments for the rows of a table. Names come from layouts; values are always quoted."""

from collections.abc import Collection, Iterable

from psycopg import Connection
from psycopg.sql import quote

from domain.batch import Part
from domain.changes.content import ITEM_SEPARATOR
from domain.layouts.model import Layout, Table

BOOKKEEPING = ("id", "processamento_id", "execucao_id")


def value_columns(connection: Connection, table: Table) -> list[str]:
    """All but the key and the bookkeeping."""
    described = connection.execute(f"SELECT * FROM {table.name} LIMIT 0").description or ()
    return [column.name for column in described if column.name not in (*BOOKKEEPING, *table.key)]


def listing(columns: Iterable[str], alias: str | None = None) -> str:
    return ", ".join(f"{alias}.{column}" if alias else column for column in columns)


def same(columns: Iterable[str], left: str, right: str) -> str:
    return " AND ".join(f"{left}.{column} = {right}.{column}" for column in columns)


def array(values: Iterable[str], of: str = "text") -> str:
    """No value has a line break, and joining is many times quicker than quoting each."""
    lines = quote("\n".join(["", *values]))
    return f"(string_to_array({lines}, chr(10)))[2:]::{of}[]"


def part_of(layout: Layout, alias: str) -> str:
    """A row's group and date, as the domain spells them."""
    columns = (layout.scope.group, layout.scope.date)
    return ", ".join(f"coalesce({alias}.{column}::text, '')" if column else "''::text" for column in columns)


def in_parts(layout: Layout, alias: str, parts: Collection[Part]) -> str:
    keys = array(ITEM_SEPARATOR.join(part) for part in parts)
    return f"concat_ws({quote(ITEM_SEPARATOR)}, {part_of(layout, alias)}) = ANY({keys})" if parts else "false"


def in_items(layout: Layout, alias: str, items: Collection[str]) -> str:
    columns = listing((str(layout.scope.date), *layout.scope.item), alias)
    return f"concat_ws({quote(ITEM_SEPARATOR)}, {columns}) = ANY({array(items)})" if items else "false"


def parts_table(parts: Collection[Part]) -> str:
    groups, dates = (array((part[side] for part in parts), of) for side, of in enumerate(("text", "date")))
    return f"unnest({groups}, {dates}) part (grupo, dia)"


def in_part(layout: Layout) -> str:
    """Whether a row is in the current row of `parts_table`."""
    scope = layout.scope
    return f"{scope.date} = part.dia" + (f" AND {scope.group} = part.grupo" if scope.group else "")


def only_in(layout: Layout, relation: str, parts: Collection[Part]) -> str:
    return f"(SELECT * FROM {relation} r WHERE EXISTS (SELECT FROM {parts_table(parts)} WHERE {in_part(layout)}))"


def region(layout: Layout, table: Table, parts: Collection[Part]) -> str:
    """The stored rows of some parts; all of them where the layout has no dates."""
    if not layout.scope.date:
        return table.name
    # OFFSET 0 keeps it to one index scan per part, whatever the statistics say of a table that has just grown.
    rows = f"SELECT * FROM {table.name} WHERE {in_part(layout)} OFFSET 0"
    return f"(SELECT stored.* FROM {parts_table(parts)}, LATERAL ({rows}) stored OFFSET 0)"
