"""The real queue and outbox, with the handles that their fakes have."""

import uuid

from adapters.postgres.jobs import PostgresJobs
from adapters.postgres.outbox import PostgresOutbox
from domain.layouts import PROFILES
from domain.tipo import TipoArquivo


class _Tables:
    def sql(self, statement, values=None):
        with self._database.connection() as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def receive(self, *tipos, status="PENDENTE", duplicates=()):
        """A lote of new workbooks of these tipos, and of duplicates of those ids. Returns it and its ids."""
        with self._database.transaction() as connection:
            [(lote,)] = connection.execute(
                "INSERT INTO xls_conjunto_lote (total, duplicados) VALUES (%s, %s) RETURNING conjunto_id",
                [len(tipos) + len(duplicates), len(duplicates)],
            )
            new = [
                connection.execute(
                    "INSERT INTO xls_processamento "
                    "(checksum_sha256, nome_arquivo, tipo_arquivo, status, raia, conjunto_id, ordem, ordem_lote) "
                    "VALUES (%s, 'planilha.xlsx', %s, %s, %s, %s, nextval('xls_ordem'), 0) RETURNING id",
                    [uuid.uuid4().hex, tipo.value, status, PROFILES[tipo].lane, lote],
                ).fetchone()[0]
                for tipo in tipos
            ]
            for position, item in enumerate([*new, *duplicates]):
                values = [lote, position, item, item in duplicates]
                connection.execute("INSERT INTO xls_item_lote VALUES (%s, %s, %s, 'planilha.xlsx', %s)", values)
        return lote, new

    def set_status(self, processamento_id, status):
        self.sql("UPDATE xls_processamento SET status = %s WHERE id = %s", [status, processamento_id])


class Queue(_Tables, PostgresJobs):
    def add(self, tipo=TipoArquivo.RELATORIO18):
        return self.receive(tipo)[1][0]

    def status(self, processamento_id):
        return self.sql("SELECT status FROM xls_processamento WHERE id = %s", [processamento_id])[0][0]

    def age(self, seconds):
        ago = f"interval '{seconds} s'"
        self.sql(f"UPDATE xls_processamento SET posse_ate = posse_ate - {ago}, adiado_ate = adiado_ate - {ago}")


class Debts(_Tables, PostgresOutbox):
    def owe(self):
        return self.receive(TipoArquivo.RELATORIO18, status="SUCESSO")[0]

    def notified(self, lote):
        return self.sql("SELECT notificado_em IS NOT NULL FROM xls_conjunto_lote WHERE conjunto_id = %s", [lote])[0][0]

    def age(self, seconds):
        ago = f"interval '{seconds} s'"
        self.sql(f"UPDATE xls_notificacao SET adiada_ate = adiada_ate - {ago}, silencio_ate = silencio_ate - {ago}")
        self.sql(f"UPDATE xls_remetente SET visto_em = visto_em - {ago}")
