"""What became of the uploads. Only `problems` and `headers` quote a workbook."""

import datetime as dt
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol
from uuid import UUID

from msgspec import Struct

from domain.job import Counts
from domain.problems import Problem
from domain.processamento import Status
from domain.tipo import TipoArquivo


class Processamento(Struct, frozen=True, kw_only=True, rename="camel"):
    id: int
    lote: UUID
    nome_arquivo: str
    checksum_sha256: str
    tipo_arquivo: TipoArquivo
    status: Status
    periodo_inicial: dt.date | None
    periodo_final: dt.date | None
    recebido_em: dt.datetime
    iniciado_em: dt.datetime | None
    concluido_em: dt.datetime | None
    desfeito_em: dt.datetime | None
    tempo_ms: int | None
    registros_processados: int
    linhas_efetivas: int
    linhas_removidas: int
    linhas_ignoradas: int
    avisos: int
    tabelas: dict[str, Counts]
    erro_codigo: str | None
    erro_mensagem: str | None


class LoteItem(Processamento, frozen=True, kw_only=True):
    """Under the name that it had in this lote. A duplicate counts no rows."""

    duplicado: bool


class ProcessamentoPage(Struct, frozen=True):
    itens: list[Processamento]
    page: int
    size: int
    total: int


class LoteStatus(Struct, frozen=True, rename="camel"):
    lote: UUID
    total: int
    duplicados: int
    concluido: bool
    recebido_em: dt.datetime
    notificado_em: dt.datetime | None
    itens: list[LoteItem]


class ProblemList(Struct, frozen=True):
    total: int
    itens: list[Problem]


class Uploads(Protocol):
    """What is asked for by an id that does not exist raises `Refusal` (`nao_encontrado`)."""

    def page(
        self,
        page: int = 0,
        size: int = 20,
        status: Status | None = None,
        tipo: TipoArquivo | None = None,
        busca: str = "",
    ) -> ProcessamentoPage:
        """Newest first. `busca` is a part of the name, in any letter case and with or without accents."""

    def detail(self, processamento_id: int) -> Processamento: ...

    def log(self, processamento_id: int) -> str: ...

    def problems(self, processamento_id: int) -> ProblemList: ...

    def headers(self, processamento_id: int) -> list[str]:
        """After `colunas_ausentes`: the cells of the row that is closest to a header."""

    def lote(self, lote: UUID) -> LoteStatus: ...

    def is_complete(self, lote: UUID) -> bool: ...


class LoteEvents(Protocol):
    def watch(self, lote: UUID, on_change: Callable[[], object]) -> AbstractContextManager[None]:
        """Calls back, from another thread, whenever an item of the lote may have ended. It never blocks."""
