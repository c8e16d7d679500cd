"""Loads workbooks in the test's own process, on real PostgreSQL: no HTTP, worker or archive."""

import datetime as dt
import io
import uuid
from pathlib import Path

from psycopg.rows import dict_row

from adapters.clock import SystemClock
from adapters.postgres import lotes
from adapters.postgres.jobs import PostgresJobs
from adapters.postgres.mappings import PostgresMappings
from adapters.postgres.warehouse import PostgresWarehouse
from adapters.workbooks import CalamineWorkbooks
from application.load import LoadWorkbook
from application.undo import UndoUpload
from domain.detection import detect
from domain.layouts import PROFILES
from domain.processamento import RERUN, RETRY

MINIMUM = dt.date(2025, 8, 10)


class Loader:
    """A workbook is a path, bytes, or whatever the `workbooks` adapter that is passed in opens."""

    def __init__(self, database, workbooks=None):
        self.database = database
        self.workbooks = workbooks or CalamineWorkbooks()
        warehouse = PostgresWarehouse(database)
        self.use_case = LoadWorkbook(warehouse, self.workbooks, PostgresMappings(database), SystemClock(), MINIMUM)
        self._undo = UndoUpload(warehouse, waker=self)
        self._contents = {}
        self.outcomes = {}
        self.last_id = None

    def load(self, workbook, name=None, *, tipo=None):
        """Detects it by `name` (a path's own, by default) unless `tipo` is given, and returns its `Outcome`."""
        self.receive(workbook, tipo or self.detect(workbook, name))
        return self.drain()[self.last_id]

    def rehearse(self, workbook, name=None, *, tipo=None):
        return self.use_case.rehearse(tipo or self.detect(workbook, name), _opened(workbook))

    def detect(self, workbook, name=None):
        with self.workbooks.open(_opened(workbook)) as sheets:
            return detect(name or workbook.name, sheets, PROFILES)

    def receive(self, workbook, tipo, *, same_lote=False, status="PENDENTE"):
        """Takes its place in the order; in `ERRO`, as if its first attempts had failed. Returns its id."""
        if not same_lote:
            [self._lote] = self.sql(
                "INSERT INTO xls_conjunto_lote (total, duplicados) VALUES (1, 0) "
                "RETURNING conjunto_id, nextval('xls_ordem') AS ordem"
            )
        [row] = self.sql(
            "INSERT INTO xls_processamento "
            "(checksum_sha256, nome_arquivo, tipo_arquivo, status, raia, conjunto_id, ordem, ordem_lote) "
            "VALUES (%s, 'planilha.xlsx', %s, %s, %s, %s, nextval('xls_ordem'), %s) RETURNING id",
            [uuid.uuid4().hex, tipo.value, status, PROFILES[tipo].lane, *self._lote.values()],
        )
        self.last_id = row["id"]
        self._contents[self.last_id] = workbook
        return self.last_id

    def drain(self):
        """Runs all that is pending. Returns the latest outcome of each upload, by id."""
        while claim := PostgresJobs(self.database).claim():
            content = _opened(self._contents[claim.processamento_id])
            self.outcomes[claim.processamento_id] = self.use_case.run(claim, content)
        return self.outcomes

    def reprocess(self, processamento_id, *, remover=None):
        return self._requeue(processamento_id, RETRY, remover=remover)

    def reapply(self, processamento_id):
        return self._requeue(processamento_id, RERUN, as_newest=True)

    def undo(self, processamento_id):
        self._undo(processamento_id, "admin@example.com", "Enviada por engano")

    def wake(self):
        """Tests call `drain` themselves."""

    def sql(self, query, values=None):
        with self.database.connection() as connection:
            cursor = connection.cursor(row_factory=dict_row).execute(query, values)
            return cursor.fetchall() if cursor.description else []

    def rows(self, table, columns):
        """Tuples of these comma-separated columns, sorted by them."""
        return [tuple(row.values()) for row in self.sql(f"SELECT {columns} FROM {table} ORDER BY {columns}")]

    def _requeue(self, processamento_id, transition, **options):
        with self.database.transaction() as connection:
            moved = lotes.requeue(
                connection,
                [processamento_id],
                transition,
                autor="admin@example.com",
                justificativa="Conferido",
                **options,
            )
        assert moved == [processamento_id]
        return self.drain()[processamento_id]


def _opened(workbook):
    if isinstance(workbook, Path):
        workbook = workbook.read_bytes()
    return io.BytesIO(workbook) if isinstance(workbook, bytes) else workbook
