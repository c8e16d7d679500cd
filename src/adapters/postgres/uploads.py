"""The status of uploads, at a cost that does not follow how many there are."""

from typing import Any
from uuid import UUID

import msgspec
from psycopg.abc import Params
from psycopg.rows import dict_row

from adapters.postgres.database import Database
from application.queries.uploads import LoteItem, LoteStatus, ProblemList, Processamento, ProcessamentoPage
from domain.errors import Codigo, Refusal
from domain.processamento import ENDED, Status
from domain.tipo import TipoArquivo

_COLUMNS = {name: f"p.{name}" for name in Processamento.__struct_fields__} | {"lote": "p.conjunto_id"}
_ROW_COUNTS = ("registros_processados", "linhas_efetivas", "linhas_removidas", "linhas_ignoradas")
_ITEM_COLUMNS = (
    _COLUMNS
    | {name: f"CASE WHEN i.duplicado THEN 0 ELSE p.{name} END" for name in _ROW_COUNTS}
    | {"tabelas": "CASE WHEN i.duplicado THEN '{}' ELSE p.tabelas END"}
    | {"nome_arquivo": "i.nome_arquivo", "duplicado": "i.duplicado"}
)


def _select(struct: type[Processamento], columns: dict[str, str]) -> str:
    fields = msgspec.structs.fields(struct)
    return "SELECT " + ", ".join(f'{columns[field.name]} AS "{field.encode_name}"' for field in fields)


_DETAIL = f"{_select(Processamento, _COLUMNS)} FROM xls_processamento p"
_ITEMS = "FROM xls_item_lote i JOIN xls_processamento p ON p.id = i.processamento_id WHERE i.conjunto_id = %s"
_ITEM_DETAILS = f"{_select(LoteItem, _ITEM_COLUMNS)} {_ITEMS} ORDER BY i.posicao"
_DIAGNOSIS = "FROM xls_processamento p LEFT JOIN xls_diagnostico ON processamento_id = p.id WHERE p.id = %s"
_KEPT_COUNT = "SELECT coalesce(sum(total), 0)::bigint FROM xls_contagem"
_FILTERS = {
    "status": "status = %(status)s",
    "tipo": "tipo_arquivo = %(tipo)s",
    "busca": r"nome_busca LIKE '%%' || regexp_replace(xls_busca(%(busca)s), '[\\%%_]', '\\\&', 'g') || '%%'",
}


class PostgresUploads:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        page: int = 0,
        size: int = 20,
        status: Status | None = None,
        tipo: TipoArquivo | None = None,
        busca: str = "",
    ) -> ProcessamentoPage:
        given = {"status": status and status.value, "tipo": tipo and tipo.value, "busca": busca.strip()}
        where = " AND ".join(_FILTERS[name] for name, value in given.items() if value) or "true"
        # A search is made once, for the count and the page alike; the other filters have their counts kept.
        search = bool(given["busca"])
        query = f"""
            WITH found AS {"" if search else "NOT"} MATERIALIZED (SELECT id FROM xls_processamento WHERE {where})
            SELECT ({"SELECT count(*) FROM found" if search else f"{_KEPT_COUNT} WHERE {where}"}) AS total,
                ARRAY(SELECT id FROM found ORDER BY id DESC LIMIT %(size)s OFFSET %(skip)s) AS ids"""
        with self._database.connection() as connection:
            # Never prepared: a plan for any status or name would read the whole table for a rare one.
            [(total, ids)] = connection.execute(query, given | {"size": size, "skip": page * size}, prepare=False)
        rows = self._rows(f"{_DETAIL} WHERE id = ANY(%s::bigint[]) ORDER BY id DESC", [ids])
        return ProcessamentoPage(msgspec.convert(rows, list[Processamento]), page, size, total)

    def detail(self, processamento_id: int) -> Processamento:
        return msgspec.convert(self._row(f"{_DETAIL} WHERE id = %s", processamento_id), Processamento)

    def log(self, processamento_id: int) -> str:
        return str(
            self._row("SELECT log_arquivo FROM xls_processamento WHERE id = %s", processamento_id)["log_arquivo"]
        )

    def problems(self, processamento_id: int) -> ProblemList:
        query = f"SELECT coalesce(total, 0) AS total, coalesce(problemas, '[]') AS itens {_DIAGNOSIS}"
        return msgspec.convert(self._row(query, processamento_id), ProblemList)

    def headers(self, processamento_id: int) -> list[str]:
        return self._row(f"SELECT cabecalhos {_DIAGNOSIS}", processamento_id)["cabecalhos"] or []

    def lote(self, lote: UUID) -> LoteStatus:
        query = "SELECT total, duplicados, recebido_em, notificado_em FROM xls_conjunto_lote WHERE conjunto_id = %s"
        head = self._row(query, lote, "Lote")
        itens = msgspec.convert(self._rows(_ITEM_DETAILS, [lote]), list[LoteItem])
        return LoteStatus(lote=lote, concluido=all(item.status in ENDED for item in itens), itens=itens, **head)

    def is_complete(self, lote: UUID) -> bool:
        ended = [status.value for status in ENDED]
        return not self._rows(f"SELECT true {_ITEMS} AND status <> ALL(%s) LIMIT 1", [lote, ended])

    def _row(self, query: str, key: int | UUID, noun: str = "Processamento") -> dict[str, Any]:
        for row in self._rows(query, [key]):
            return row
        raise Refusal(Codigo.NAO_ENCONTRADO, f"{noun} não encontrado. Confira o identificador.")

    def _rows(self, query: str, values: Params) -> list[dict[str, Any]]:
        with self._database.connection() as connection:
            return connection.cursor(row_factory=dict_row).execute(query, values).fetchall()
