"""Mappings, as revisions that are only ever added."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import Rollback
from psycopg.types.json import Jsonb

from adapters.postgres import trail
from adapters.postgres.database import Database
from domain.access import Reason
from domain.mapping import Mapping
from domain.tipo import TipoArquivo

_ADD = """
    INSERT INTO xls_mapeamento (tipo_arquivo, revisao, colunas, autor, justificativa)
    SELECT %(tipo)s, coalesce(max(revisao), 0) + 1, %(colunas)s, %(autor)s, %(justificativa)s
    FROM xls_mapeamento WHERE tipo_arquivo = %(tipo)s
    HAVING coalesce(max(revisao), 0) + 1 = %(revisao)s
    ON CONFLICT DO NOTHING
"""


@dataclass
class PostgresMappings:
    database: Database

    def current(self, tipo: TipoArquivo) -> Mapping:
        with self.database.connection() as connection:
            row = connection.execute(
                "SELECT revisao, colunas FROM xls_mapeamento WHERE tipo_arquivo = %s ORDER BY revisao DESC LIMIT 1",
                [tipo.value],
            ).fetchone()
        return Mapping(tipo, *row or ())

    def revision(self, tipo: TipoArquivo, revisao: int) -> Mapping | None:
        with self.database.connection() as connection:
            row = connection.execute(
                "SELECT colunas FROM xls_mapeamento WHERE tipo_arquivo = %s AND revisao = %s", [tipo.value, revisao]
            ).fetchone()
        return Mapping(tipo, revisao, *row) if row else None

    def add(self, revisions: Sequence[Mapping], acao: str, reason: Reason) -> bool:
        with self.database.transaction() as connection:
            for mapping in revisions:
                values = {
                    "tipo": mapping.tipo.value,
                    "revisao": mapping.revisao,
                    "colunas": Jsonb(mapping.colunas),
                    "autor": reason.autor,
                    "justificativa": reason.justificativa,
                }
                if not connection.execute(_ADD, values).rowcount:
                    raise Rollback
                alvo = f"mapeamento {mapping.tipo}, revisão {mapping.revisao}"
                trail.record(connection, autor=reason.autor, acao=acao, alvo=alvo, justificativa=reason.justificativa)
            return True
        return False
