"""The summary of `bi_movimento`."""

import datetime as dt
from collections.abc import Sequence
from decimal import ROUND_DOWN, Decimal
from typing import Any

from msgspec import Struct
from psycopg import Connection
from psycopg.sql import SQL, Composable, Identifier

from adapters.postgres.bi.shape import fetch
from adapters.postgres.bi.snapshot import snapshot
from adapters.postgres.database import Database
from application.queries.summary import Dimension, Figures, Summary, SummaryItem
from application.queries.tables import Period
from domain.goals import Goal, Seller, goals_by_seller

type _Line = tuple[str | None, str | None]
"""An item's `chave` and `nome`."""


class _Grouping(Struct, frozen=True):
    column: str
    key: str = "grupo"
    register: tuple[str, str] | None = None


_GROUPINGS = {
    Dimension.DIA: _Grouping("data", "to_char(grupo, 'YYYY-MM-DD')"),
    Dimension.MES: _Grouping("data", "to_char(grupo, 'YYYY-MM')"),
    Dimension.FILIAL: _Grouping("filial"),
    Dimension.VENDEDOR: _Grouping("vendedor_codigo", register=("bi_vendedor", "codigo")),
    Dimension.PRODUTO: _Grouping("produto_codigo", register=("bi_produto", "codigo")),
    Dimension.CLIENTE: _Grouping("cliente_documento", register=("bi_cliente", "documento")),
    Dimension.CFOP: _Grouping("cfop"),
}

# Some exports sign their returns and some do not, and a return must be subtracted once. A margin has either sign
# in both, so its cost tells which kind of export it came from.
_SUMS = SQL("""
    SELECT chave, {name}, trim_scale(volume), trim_scale(receita), trim_scale(margem), trim_scale(com_margem),
        giro, giro_com_margem
    FROM (
        SELECT {key} AS chave, sum(volume) AS volume, sum(receita) AS receita, sum(margem) AS margem,
            coalesce(sum(receita) FILTER (WHERE com_margem), 0) AS com_margem,
            sum(giro) AS giro, coalesce(sum(giro) FILTER (WHERE com_margem), 0) AS giro_com_margem
        FROM (
            SELECT {column} AS grupo, margem IS NOT NULL AS com_margem,
                sum(CASE WHEN devolucao THEN -abs(quantidade) ELSE quantidade END) AS volume,
                sum(CASE WHEN devolucao THEN -abs(valor_total) ELSE valor_total END) AS receita,
                sum(CASE WHEN devolucao AND coalesce(nullif(custo_total, 0), valor_total) >= 0
                    THEN -margem ELSE margem END) AS margem,
                sum(abs(valor_total)) AS giro
            FROM bi_movimento,
                LATERAL (SELECT ascii(cfop) BETWEEN ascii('1') AND ascii('3') AND length(cfop) >= 4 AS devolucao) tipo
            WHERE data BETWEEN {de} AND {ate}
            GROUP BY 1, 2
        ) parcial
        GROUP BY 1
    ) soma
""")
_GOALS = """
    SELECT periodo, vendedor_codigo, vendedor, trim_scale(valor), tipo_arquivo
    FROM bi_meta JOIN xls_execucao run ON run.id = execucao_id
    WHERE tipo_meta = 'VOLUME' AND periodo BETWEEN %s AND %s
    ORDER BY execucao_id, vendedor
"""


class _Sums(Struct, frozen=True):
    volume: Decimal = Decimal(0)
    receita: Decimal = Decimal(0)
    margem: Decimal | None = None
    receita_com_margem: Decimal = Decimal(0)
    giro: Decimal = Decimal(0)
    """Sales plus returns: the net revenue may be zero or negative, and no share can be taken of that."""
    giro_com_margem: Decimal = Decimal(0)


class PostgresSummaries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def summary(self, period: Period, by: Dimension) -> Summary:
        with snapshot(self._database) as connection:
            found = fetch(connection, sums_query(period, by))
            goals = _goals(connection, period, by)
        sums = {(key, name): _Sums(*rest) for key, name, *rest in found}
        items = [
            SummaryItem(chave=line[0], nome=line[1], **_figures([sums.get(line, _Sums())], [goals.get(line)]))
            for line in sums.keys() | goals.keys()
        ]
        items.sort(key=lambda item: (item.chave or "", item.nome or ""))
        if by not in (Dimension.DIA, Dimension.MES):
            items.sort(key=lambda item: item.receita, reverse=True)
        return Summary(items, Figures(**_figures(list(sums.values()), list(goals.values()))))

    def latest_day(self) -> dt.date | None:
        with self._database.connection() as connection:
            day: dt.date | None = connection.execute("SELECT max(data) FROM bi_movimento").fetchall()[0][0]
        return day


def sums_query(period: Period, by: Dimension) -> Composable:
    grouping = _GROUPINGS[by]
    name: Composable = SQL("NULL")
    if grouping.register:
        name = SQL("(SELECT nome FROM {} WHERE {} = chave)").format(*map(Identifier, grouping.register))
    return _SUMS.format(
        name=name,
        key=SQL(grouping.key),
        column=Identifier(grouping.column),
        de=period.de or dt.date.min,
        ate=period.ate or dt.date.max,
    )


def _goals(connection: Connection, period: Period, by: Dimension) -> dict[_Line, Decimal]:
    if by not in (Dimension.MES, Dimension.VENDEDOR):
        return {}
    months = [(period.de or dt.date.min).replace(day=1), period.ate or dt.date.max]
    stated = [Goal(*row) for row in connection.execute(_GOALS, months)]
    sellers = [Seller(*row) for row in connection.execute("SELECT codigo, nome FROM bi_vendedor")]
    goals: dict[_Line, Decimal] = {}
    for (month, seller), value in goals_by_seller(stated, sellers).items():
        line = (seller.code, seller.name) if by is Dimension.VENDEDOR else (month.isoformat()[:7], None)
        goals[line] = goals.get(line, 0) + value
    return goals


def _figures(sums: Sequence[_Sums], goals: Sequence[Decimal | None]) -> dict[str, Any]:
    turnover = sum(each.giro for each in sums)
    with_margin = sum((each.giro_com_margem for each in sums), Decimal(0))
    return {
        "volume": sum((each.volume for each in sums), Decimal(0)),
        "receita": sum((each.receita for each in sums), Decimal(0)),
        "margem": _known([each.margem for each in sums]),
        "receita_com_margem": sum((each.receita_com_margem for each in sums), Decimal(0)),
        "fracao_com_margem": _share(with_margin / turnover) if turnover else None,
        "meta": _known(goals),
    }


def _known(values: Sequence[Decimal | None]) -> Decimal | None:
    known = [value for value in values if value is not None]
    return sum(known, Decimal(0)) if known else None


def _share(fraction: Decimal) -> Decimal:
    """Rounded down, so that 1 always means all of it."""
    return fraction.quantize(Decimal("0.000001"), ROUND_DOWN).normalize()
