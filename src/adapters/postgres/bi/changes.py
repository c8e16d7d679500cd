"""An upload's changes, rebuilt from the rows that name its runs and from the audit."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from psycopg import Connection
from psycopg.sql import SQL, Composable, Identifier

from adapters.postgres.bi import keyset
from adapters.postgres.bi.shape import Shape, fetch
from adapters.postgres.bi.snapshot import snapshot
from adapters.postgres.database import Database
from application.queries.changes import Change, ChangePage
from application.queries.tables import ChangeKind, Row
from domain.errors import Codigo, Refusal
from domain.layouts import PROFILES
from domain.layouts.model import Layout
from domain.tipo import TipoArquivo

_RUNS = """
    SELECT id, tipo_arquivo, aplicada_em, desfeita_em FROM xls_execucao WHERE processamento_id = %s ORDER BY id DESC
"""
_PARTS = (
    "SELECT array_agg(DISTINCT dia), array_agg(DISTINCT grupo) FROM xls_escopo WHERE execucao_id = %s AND fonte = %s"
)

# A run inserted the rows whose earliest version is its own. OFFSET 0 keeps each check a probe of the audit's key.
_INSERTED = SQL("""
    SELECT {values} FROM (
        (
            SELECT {names} FROM {table} t
            WHERE {scope} AND execucao_id = {run} AND {after}
                AND NOT EXISTS (SELECT FROM {audit} WHERE id = t.id OFFSET 0)
            ORDER BY {order} LIMIT {limit}
        ) UNION ALL (
            SELECT {names} FROM (
                SELECT * FROM {audit} t WHERE execucao_id = {run} AND {after} ORDER BY {order} OFFSET 0
            ) t
            WHERE NOT EXISTS (SELECT FROM {audit} WHERE id = t.id AND audit_id < t.audit_id OFFSET 0)
            ORDER BY {order} LIMIT {limit}
        )
    ) t
    ORDER BY {order} LIMIT {limit}
""")
# What a run made of a row is the row's next version: in the audit, or else still in the table.
_REPLACED = SQL("""
    SELECT {values}, {next_values} FROM (
        SELECT * FROM {audit} t
        WHERE alterado_por_execucao_id = {run} AND NOT ao_desfazer AND tipo_alteracao = {kind} AND {after}
        ORDER BY {order} LIMIT {limit}
    ) t
    LEFT JOIN LATERAL (
        SELECT {next_names}, audit_id FROM {audit} n WHERE id = t.id AND audit_id > t.audit_id
        UNION ALL
        SELECT {next_names}, NULL FROM {table} n WHERE id = t.id
        ORDER BY audit_id LIMIT 1
    ) n ON true
    ORDER BY {order}
""")


class _Run(Struct, frozen=True):
    id: int
    tipo: str
    aplicada_em: dt.datetime
    desfeita_em: dt.datetime | None


class _Section(Struct, frozen=True):
    """A run's changes of one kind in one table."""

    run: _Run
    table: str
    layout: Layout | None
    """The one whose scope bounds the rows. A register of names has none."""
    kind: ChangeKind

    @property
    def name(self) -> str:
        return f"{self.run.id} {self.table} {self.kind}"


class PostgresChanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        processamento_id: int,
        limit: int,
        cursor: str | None = None,
        *,
        table: str | None = None,
        kind: ChangeKind | None = None,
    ) -> ChangePage:
        with snapshot(self._database) as connection:
            if not fetch(connection, SQL("SELECT 1 FROM xls_processamento WHERE id = {}").format(processamento_id)):
                raise Refusal(Codigo.NAO_ENCONTRADO, "Não há processamento com este id.")
            # Statistics know nothing of a recent run, and would have all of its rows sorted for each page.
            connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off")
            sections = [
                section
                for run in connection.execute(_RUNS, [processamento_id])
                for section in _sections(_Run(*run))
                if table in (None, section.table) and kind in (None, section.kind)
            ]
            start, key = keyset.resume(cursor, [section.name for section in sections]) if cursor else (0, None)
            shapes = {name: Shape.of(connection, name) for name in {section.table for section in sections}}
            found: list[tuple[_Section, Change]] = []
            for section in sections[start:]:
                changes = _changes(connection, section, shapes[section.table], key, limit + 1 - len(found))
                found += ((section, change) for change in changes)
                if len(found) > limit:
                    section, last = found[limit - 1]
                    following = keyset.cursor_after(section.name, shapes[section.table], last.chave)
                    return ChangePage([change for _, change in found[:limit]], following)
                key = None
        return ChangePage([change for _, change in found], None)


def _sections(run: _Run) -> list[_Section]:
    layouts = PROFILES[TipoArquivo(run.tipo)].layouts
    tables: dict[str, Layout | None] = {layout.target.name: layout for layout in layouts}
    tables |= {register.table.name: None for layout in layouts for register in layout.registers}
    return [_Section(run, table, layout, kind) for table, layout in tables.items() for kind in ChangeKind]


def _changes(
    connection: Connection, section: _Section, shape: Shape, key: list[Any] | None, limit: int
) -> Iterator[Change]:
    inserted = section.kind is ChangeKind.INSERCAO
    query = (_INSERTED if inserted else _REPLACED).format(
        table=shape.table,
        audit=shape.audit,
        names=shape.names("t"),
        values=shape.values("t"),
        next_names=shape.names("n"),
        next_values=shape.values("n"),
        order=shape.order("t"),
        after=keyset.after(shape, "t", key),
        scope=_scope(connection, section) if inserted else SQL("true"),
        run=section.run.id,
        kind=section.kind.value,
        limit=limit,
    )
    width = len(shape.columns)
    for values in fetch(connection, query):
        row = shape.row(values[:width])
        before, after = (None, row) if inserted else (row, None)
        if section.kind is ChangeKind.ALTERACAO:
            after = shape.row(values[width:])
        yield Change(
            tabela=shape.name,
            tipo_alteracao=section.kind,
            id=row["id"],
            chave=shape.key_of(row),
            antes=before,
            depois=after,
            campos=_differing(before, after) if before and after else [],
            aplicada_em=section.run.aplicada_em,
            desfeita_em=section.run.desfeita_em,
        )


def _scope(connection: Connection, section: _Section) -> Composable:
    """No index has `execucao_id`, which would slow every load: the run's scope leads to its rows on the key's."""
    if section.layout is None or section.layout.scope.date is None:
        return SQL("true")
    days, groups = connection.execute(_PARTS, [section.run.id, section.layout.source]).fetchall()[0]
    if days is None:
        return SQL("false")
    within = SQL("{} BETWEEN {} AND {}").format(Identifier("t", section.layout.scope.date), min(days), max(days))
    if section.layout.scope.group is None:
        return within
    return SQL("{} AND {} = ANY({})").format(within, Identifier("t", section.layout.scope.group), groups)


def _differing(before: Row, after: Row) -> list[str]:
    return [label for label in before if before[label] != after[label] and label != "processamentoId"]
