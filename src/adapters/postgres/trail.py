"""The audit trail of administration, and the access log."""

from dataclasses import dataclass

from psycopg import Connection

from adapters.postgres.database import Database


def record(connection: Connection, *, autor: str, acao: str, alvo: str, justificativa: str) -> None:
    """Called in the transaction of the change, so that neither commits without the other."""
    connection.execute(
        "INSERT INTO xls_auditoria (categoria, autor, acao, alvo, justificativa) VALUES ('alteracao', %s, %s, %s, %s)",
        [autor, acao, alvo, justificativa],
    )


@dataclass
class PostgresAccessLog:
    database: Database

    def note(self, autor: str, acao: str, alvo: str, address: str) -> None:
        with self.database.connection() as connection:
            connection.execute(
                "INSERT INTO xls_auditoria (categoria, autor, acao, alvo, endereco) VALUES ('acesso', %s, %s, %s, %s)",
                [autor, acao, alvo, address],
            )
