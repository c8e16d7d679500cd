"""The coverage calendar, from the runs' scopes."""

import datetime as dt

from psycopg import Connection
from psycopg.sql import SQL, Identifier

from adapters.postgres.bi.shape import fetch
from adapters.postgres.bi.snapshot import snapshot
from adapters.postgres.database import Database
from application.queries.coverage import MAX_DAYS, BranchDay, Calendar, Cover
from application.queries.tables import Period
from domain.errors import Codigo, Refusal
from domain.layouts.invoices import MARGIN, PURCHASES, SALES
from domain.layouts.model import Layout

# Each with the rows of its table that are its own: the others of `bi_movimento` come from the margin.
_SOURCES = {SALES: "confirmado", MARGIN: "true", PURCHASES: "true"}

_LAST_DAY = SQL("SELECT max(dia) FROM xls_escopo WHERE fonte = {} AND aplicado")
# One probe of the index per branch, instead of a walk through every upload's days.
_BRANCHES = SQL("""
    WITH RECURSIVE first AS (
        (SELECT grupo, dia FROM xls_escopo WHERE fonte = {source} AND aplicado ORDER BY grupo, dia LIMIT 1)
        UNION ALL
        SELECT next.* FROM first, LATERAL (
            SELECT grupo, dia FROM xls_escopo WHERE fonte = {source} AND aplicado AND grupo > first.grupo
            ORDER BY grupo, dia LIMIT 1
        ) next
    )
    SELECT grupo FROM first WHERE dia <= {ate}
""")
_UPLOADS = SQL("""
    SELECT grupo, dia, array_agg(processamento_id ORDER BY run.id DESC)
    FROM xls_escopo JOIN xls_execucao run ON run.id = execucao_id
    WHERE fonte = {source} AND aplicado AND dia BETWEEN {de} AND {ate}
    GROUP BY grupo, dia
""")
_ROWS = SQL("SELECT filial, data, count(*) FROM {table} WHERE data BETWEEN {de} AND {ate} AND {own} GROUP BY 1, 2")


class PostgresCoverage:
    def __init__(self, database: Database) -> None:
        self._database = database

    def calendar(self, period: Period) -> Calendar:
        with snapshot(self._database) as connection:
            ate = period.ate or max(filter(None, [period.de, *_last_days(connection)]), default=None)
            if ate is None:
                return Calendar(None, None, [])
            de = period.de or ate.replace(day=1)
            length = (ate - de).days + 1
            if length > MAX_DAYS:
                raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Informe em de e ate um período de até {MAX_DAYS} dias.")
            branches = {
                branch
                for layout in _SOURCES
                for (branch,) in fetch(connection, _BRANCHES.format(source=layout.source, ate=ate))
            }
            sources = [_covers(connection, layout, de, ate) for layout in _SOURCES]
        days = [de + dt.timedelta(offset) for offset in range(length)]
        items = [
            BranchDay(branch, day, *(covers.get((branch, day)) or Cover([], 0) for covers in sources))
            # Codes have no leading zeros, so this puts 2 before 10.
            for branch in sorted(branches, key=lambda code: (len(code), code))
            for day in days
        ]
        return Calendar(de, ate, items)


def _last_days(connection: Connection) -> list[dt.date | None]:
    return [fetch(connection, _LAST_DAY.format(layout.source))[0][0] for layout in _SOURCES]


def _covers(connection: Connection, layout: Layout, de: dt.date, ate: dt.date) -> dict[tuple[str, dt.date], Cover]:
    counted = _ROWS.format(table=Identifier(layout.table.name), own=SQL(_SOURCES[layout]), de=de, ate=ate)
    rows = {(branch, day): count for branch, day, count in fetch(connection, counted)}
    return {
        # An upload that was reapplied has several runs.
        (branch, day): Cover(list(dict.fromkeys(uploads)), rows.get((branch, day), 0))
        for branch, day, uploads in fetch(connection, _UPLOADS.format(source=layout.source, de=de, ate=ate))
    }
