"""The database as an operator sees it: whether it answers, its figures, and emptying it."""

from collections import defaultdict
from itertools import accumulate

from psycopg import sql

from adapters.postgres.database import Database
from adapters.postgres.outbox import DUE
from application.queries.operation import DURATION_BUCKETS, Backlog, Durations, Figures
from domain.tipo import TipoArquivo

_BACKLOG = """
    SELECT tipo, count(*) FILTER (WHERE status = 'PENDENTE'), count(*) FILTER (WHERE status = 'PROCESSANDO'),
        count(*) FILTER (WHERE status = 'ERRO'),
        coalesce(extract(epoch FROM now() - min(enfileirado_em) FILTER (WHERE status = 'PENDENTE')), 0)::float
    FROM unnest(%s::text[]) tipo
    LEFT JOIN xls_processamento ON tipo_arquivo = tipo AND status IN ('PENDENTE', 'PROCESSANDO', 'ERRO')
    GROUP BY tipo ORDER BY tipo"""

_TABLES = """
    SELECT tablename FROM pg_tables
    WHERE schemaname = current_schema() AND tablename ~ '^(bi|xls)_' AND tablename <> 'xls_migracao'"""


class PostgresOperation:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ping(self) -> None:
        with self._database.connection() as connection:
            # Fails on a standby too, which could take no upload.
            connection.execute("SELECT FROM xls_migracao LIMIT 0 FOR SHARE")

    def figures(self) -> Figures:
        with self._database.connection() as connection:
            backlog = [Backlog(*row) for row in connection.execute(_BACKLOG, [[tipo.value for tipo in TipoArquivo]])]
            buckets = connection.execute("SELECT tipo_arquivo, status, ate_segundos, total, soma_ms FROM xls_duracao")
            counts: dict[tuple[str, str], dict[float, int]] = defaultdict(lambda: dict.fromkeys(DURATION_BUCKETS, 0))
            seconds: dict[tuple[str, str], float] = defaultdict(float)
            for tipo, status, bound, total, milliseconds in buckets:
                counts[tipo, status][bound] = total
                seconds[tipo, status] += milliseconds / 1000
            [(unsent,)] = connection.execute(f"SELECT count(DISTINCT conjunto_id) FROM xls_notificacao n WHERE {DUE}")
        durations = [Durations(*key, list(accumulate(counts[key].values())), seconds[key]) for key in sorted(counts)]
        return Figures(backlog, durations, unsent)

    def name(self) -> str:
        with self._database.connection() as connection:
            return connection.info.dbname

    def empty(self) -> None:
        with self._database.connection() as connection:
            tables = [sql.Identifier(name) for (name,) in connection.execute(_TABLES)]
            connection.execute(sql.SQL("TRUNCATE {}").format(sql.SQL(", ").join(tables)))
