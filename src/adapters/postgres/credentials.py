"""Keys, sessions and links. The database's clock decides what has expired, so all API processes agree."""

import datetime as dt
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from psycopg.errors import ForeignKeyViolation

from adapters.postgres import trail
from adapters.postgres.database import Database
from application.ports.access import Link, Purpose
from domain.access import Caller, Escopo, Reason, Session, Via

# Use is noted once a minute, and never waited for, so that a busy key does not make every read a write.
_HOLDER = """
    WITH noted AS (
        UPDATE xls_chave SET usada_em = now() WHERE id = (
            SELECT id FROM xls_chave
            WHERE hash = %(hash)s AND revogada_em IS NULL AND coalesce(usada_em < now() - interval '1 minute', true)
            FOR UPDATE SKIP LOCKED)
    )
    SELECT nome, escopos FROM xls_chave WHERE hash = %(hash)s AND revogada_em IS NULL
"""
_LINK = "id, conjunto_id, criado_por, expira_em"
_IN_FORCE = "hash = %s AND finalidade = ANY(%s) AND expira_em > now() AND revogado_em IS NULL"


def _revoke(database: Database, update: str, row_id: int, acao: str, reason: Reason) -> bool:
    """`update` returns how the trail names what it revoked."""
    with database.transaction() as connection:
        if row := connection.execute(update, [row_id]).fetchone():
            trail.record(connection, autor=reason.autor, acao=acao, alvo=row[0], justificativa=reason.justificativa)
        return row is not None


@dataclass
class PostgresKeys:
    database: Database

    def add(self, digest: str, holder: Caller, reason: Reason) -> int:
        escopos = sorted(escopo.value for escopo in holder.escopos)
        with self.database.transaction() as connection:
            [(key_id,)] = connection.execute(
                "INSERT INTO xls_chave (hash, nome, escopos, criada_por) VALUES (%s, %s, %s, %s) RETURNING id",
                [digest, holder.autor, escopos, reason.autor],
            )
            alvo = f"chave {key_id} ({holder.autor}): {', '.join(escopos)}"
            trail.record(
                connection, autor=reason.autor, acao="criar_chave", alvo=alvo, justificativa=reason.justificativa
            )
        return int(key_id)

    def holder(self, digest: str) -> Caller | None:
        with self.database.connection() as connection:
            row = connection.execute(_HOLDER, {"hash": digest}).fetchone()
        return Caller(row[0], frozenset(map(Escopo, row[1]))) if row else None

    def revoke(self, key_id: int, reason: Reason) -> bool:
        update = """
            UPDATE xls_chave SET revogada_em = now() WHERE id = %s AND revogada_em IS NULL
            RETURNING concat('chave ', id, ' (', nome, ')')
        """
        return _revoke(self.database, update, key_id, "revogar_chave", reason)


@dataclass
class PostgresSessions:
    database: Database

    def open(self, digest: str, session: Session, life: dt.timedelta) -> None:
        with self.database.connection() as connection:
            connection.execute("DELETE FROM xls_sessao WHERE expira_em < now()")
            connection.execute(
                "INSERT INTO xls_sessao (hash, via, sujeito, expira_em) VALUES (%s, %s, %s, now() + %s)",
                [digest, session.via.value, session.subject, life],
            )

    def find(self, digest: str) -> Session | None:
        with self.database.connection() as connection:
            row = connection.execute(
                "SELECT via, sujeito FROM xls_sessao WHERE hash = %s AND expira_em > now()", [digest]
            ).fetchone()
        return Session(Via(row[0]), row[1]) if row else None

    def close(self, digest: str) -> None:
        with self.database.connection() as connection:
            connection.execute("DELETE FROM xls_sessao WHERE hash = %s", [digest])


@dataclass
class PostgresLinks:
    database: Database

    def add(
        self,
        digest: str,
        purpose: Purpose,
        lote: UUID | None,
        life: dt.timedelta,
        autor: str,
        justificativa: str | None = None,
    ) -> Link | None:
        try:
            with self.database.transaction() as connection:
                # Share links stay, for administrators to see; the others are of no use once expired.
                connection.execute("DELETE FROM xls_link WHERE finalidade <> 'compartilhar' AND expira_em < now()")
                [row] = connection.execute(
                    "INSERT INTO xls_link (hash, finalidade, conjunto_id, criado_por, expira_em)"
                    f" VALUES (%s, %s, %s, %s, now() + %s) RETURNING {_LINK}",
                    [digest, purpose.value, lote, autor, life],
                )
                link = Link(*row)
                if justificativa:
                    alvo = f"link {link.id} (lote {lote})"
                    trail.record(connection, autor=autor, acao="criar_link", alvo=alvo, justificativa=justificativa)
                return link
        except ForeignKeyViolation:
            return None

    def find(self, digest: str, purposes: Collection[Purpose]) -> Link | None:
        return self._one(f"SELECT {_LINK} FROM xls_link WHERE {_IN_FORCE}", digest, purposes)

    def take(self, digest: str, purpose: Purpose) -> Link | None:
        return self._one(f"DELETE FROM xls_link WHERE {_IN_FORCE} RETURNING {_LINK}", digest, [purpose])

    def revoke(self, link_id: int, reason: Reason) -> bool:
        update = """
            UPDATE xls_link SET revogado_em = now()
            WHERE id = %s AND finalidade = 'compartilhar' AND revogado_em IS NULL
            RETURNING concat('link ', id, ' (lote ', conjunto_id, ')')
        """
        return _revoke(self.database, update, link_id, "revogar_link", reason)

    def _one(self, query: str, digest: str, purposes: Collection[Purpose]) -> Link | None:
        with self.database.connection() as connection:
            row = connection.execute(query, [digest, [purpose.value for purpose in purposes]]).fetchone()
        return Link(*row) if row else None
