"""The `Warehouse` port on PostgreSQL."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import Connection

from adapters.postgres import jobs
from adapters.postgres.database import Database
from adapters.postgres.warehouse.copier import copier
from adapters.postgres.warehouse.load import PostgresLoad, PostgresRehearsal
from adapters.postgres.warehouse.scopes import lock_lane
from adapters.postgres.warehouse.undo import PostgresUndo
from domain.changes.rank import Run
from domain.errors import Codigo, Refusal
from domain.job import Claim
from domain.layouts import PROFILES
from domain.tipo import TipoArquivo

# Temporary tables have no statistics. A hash join is never far from the best plan for them, while a nested
# loop chosen on a bad guess is quadratic. A long sheet may be read for a while between two statements.
_TUNING = """
    SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off;
    SET LOCAL work_mem = '128MB'; SET LOCAL random_page_cost = 1.1; SET LOCAL max_parallel_workers_per_gather = 0;
    SET LOCAL datestyle = 'ISO'; SET LOCAL idle_in_transaction_session_timeout = 0
"""


class PostgresWarehouse:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def load(self, claim: Claim) -> Iterator[PostgresLoad]:
        with self._transaction() as connection, copier(connection) as sender:
            jobs.hold(connection, claim)
            lock_lane(connection, PROFILES[claim.tipo].lane)
            [(run_id,)] = connection.execute("SELECT nextval('xls_execucao_id_seq')")
            run = Run(run_id, claim.processamento_id, claim.tipo, claim.ordem, claim.ordem_lote)
            yield PostgresLoad(sender, run, claim)

    @contextmanager
    def rehearsal(self, tipo: TipoArquivo) -> Iterator[PostgresRehearsal]:
        newest = sys.maxsize
        with self._transaction("REPEATABLE READ") as connection, copier(connection) as sender:
            yield PostgresRehearsal(sender, Run(newest, 0, tipo, newest, newest))

    @contextmanager
    def undo(self, processamento_id: int, autor: str, justificativa: str) -> Iterator[PostgresUndo]:
        with self._transaction() as connection:
            lane = connection.execute("SELECT raia FROM xls_processamento WHERE id = %s", [processamento_id]).fetchone()
            if lane is None:
                raise Refusal(Codigo.NAO_ENCONTRADO, f"O processamento {processamento_id} não existe.")
            # It has no lease, so the server itself must free the lane if this process stops.
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL enable_nestloop = on")
            lock_lane(connection, lane[0])
            yield PostgresUndo(connection, processamento_id, autor, justificativa)

    @contextmanager
    def _transaction(self, isolation: str = "READ COMMITTED") -> Iterator[Connection]:
        with self._database.transaction() as connection:
            connection.execute(f"SET TRANSACTION ISOLATION LEVEL {isolation}; {_TUNING}")
            yield connection
