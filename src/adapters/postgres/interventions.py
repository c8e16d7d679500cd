"""An administrator's requeues, each in one transaction with its line in the audit trail."""

from dataclasses import dataclass

from psycopg import Connection

from adapters.postgres import trail
from adapters.postgres.database import Database
from adapters.postgres.lotes import requeue
from domain.access import Reason
from domain.changes import guard
from domain.processamento import RERUN, RETRY


@dataclass
class PostgresInterventions:
    database: Database

    def confirm(self, processamento_id: int, remover: bool, reason: Reason) -> bool | None:
        with self.database.transaction() as connection:
            stopped = connection.execute(
                "SELECT id FROM xls_processamento WHERE id = %s AND erro_codigo = %s FOR NO KEY UPDATE",
                [processamento_id, guard.CODIGO],
            )
            ids = [found for (found,) in stopped]
            moved = requeue(
                connection, ids, RETRY, autor=reason.autor, justificativa=reason.justificativa, remover=remover
            )
            acao = "confirmar_com_remocao" if remover else "confirmar_sem_remocao"
            return _conclude(connection, processamento_id, bool(moved), acao, reason)

    def reapply(self, processamento_id: int, reason: Reason) -> bool | None:
        with self.database.transaction() as connection:
            ids = [processamento_id]
            moved = requeue(
                connection, ids, RERUN, autor=reason.autor, justificativa=reason.justificativa, as_newest=True
            )
            return _conclude(connection, processamento_id, bool(moved), "reaplicar", reason)


def _conclude(connection: Connection, processamento_id: int, moved: bool, acao: str, reason: Reason) -> bool | None:
    if moved:
        alvo = f"processamento {processamento_id}"
        trail.record(connection, autor=reason.autor, acao=acao, alvo=alvo, justificativa=reason.justificativa)
        return True
    exists = connection.execute("SELECT FROM xls_processamento WHERE id = %s", [processamento_id]).rowcount
    return False if exists else None
