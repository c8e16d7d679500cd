"""The administrator's lists."""

from dataclasses import dataclass
from uuid import UUID

import msgspec
from psycopg.rows import dict_row

from adapters.postgres.database import Database
from application.queries.administration import Auditoria, Categoria, Chave, Evento, LinkCompartilhado, Revisao
from domain.tipo import TipoArquivo


@dataclass
class PostgresAdministration:
    database: Database

    def keys(self) -> list[Chave]:
        return self._select(Chave, "xls_chave ORDER BY id DESC")

    def links(self, lote: UUID | None = None) -> list[LinkCompartilhado]:
        source = """(
            SELECT *, conjunto_id AS lote, revogado_em IS NULL AND expira_em > now() AS ativo FROM xls_link
            WHERE finalidade = 'compartilhar' AND conjunto_id = coalesce(%s, conjunto_id)
        ) ORDER BY id DESC"""
        return self._select(LinkCompartilhado, source, lote)

    def revisions(self, tipo: TipoArquivo) -> list[Revisao]:
        return self._select(Revisao, "xls_mapeamento WHERE tipo_arquivo = %s ORDER BY revisao DESC", tipo.value)

    def trail(self, page: int, size: int, categoria: Categoria | None = None) -> Auditoria:
        source = "xls_auditoria WHERE categoria = ANY(%s)"
        wanted = [each.value for each in Categoria if categoria in (None, each)]
        itens = self._select(Evento, f"{source} ORDER BY id DESC LIMIT %s OFFSET %s", wanted, size, page * size)
        with self.database.connection() as connection:
            [(total,)] = connection.execute(f"SELECT count(*) FROM {source}", [wanted])
        return Auditoria(itens, page, size, total)

    def _select[Row: msgspec.Struct](self, shape: type[Row], source: str, *values: object) -> list[Row]:
        """The struct's fields name the columns."""
        columns = ", ".join(f'{field.name} AS "{field.encode_name}"' for field in msgspec.structs.fields(shape))
        with self.database.connection() as connection:
            rows = connection.cursor(row_factory=dict_row).execute(f"SELECT {columns} FROM {source}", values)
            return [msgspec.convert(row, shape) for row in rows]
