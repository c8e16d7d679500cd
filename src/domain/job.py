"""What goes into a load, and what comes out of it."""

import datetime as dt
from decimal import Decimal
from uuid import UUID

from msgspec import Struct

from domain.problems import Problem
from domain.processamento import Status
from domain.tipo import TipoArquivo


class Claim(Struct, frozen=True, kw_only=True):
    """A worker's lease on one processamento."""

    processamento_id: int
    token: UUID
    lote: UUID
    tipo: TipoArquivo
    ordem: int
    """Its place in the order of receipt."""
    ordem_lote: int
    """The place of the lote that gave it that `ordem`."""
    enfileirado_em: dt.datetime
    autor: str
    justificativa: str | None = None
    remover: bool | None = None
    """An administrator's answer to the removal guard, for this run only."""


class Counts(Struct, frozen=True):
    inseridas: int = 0
    atualizadas: int = 0
    removidas: int = 0


class ColumnRead(Struct, frozen=True):
    """Which header fed which column."""

    aba: str
    celula: str
    cabecalho: str
    coluna: str


class Outcome(Struct, frozen=True, kw_only=True):
    """How a load ended. `erro_mensagem` and `log` are public: they have no text or amount from the workbook."""

    status: Status
    periodo_inicial: dt.date | None = None
    periodo_final: dt.date | None = None
    registros_processados: int = 0
    linhas_ignoradas: int = 0
    avisos: int = 0
    tabelas: dict[str, Counts] = {}
    erro_codigo: str | None = None
    erro_mensagem: str | None = None
    log: list[str] = []
    problemas: list[Problem] = []
    total_problemas: int = 0
    colunas: list[ColumnRead] = []
    cabecalhos: list[str] = []
    """With `colunas_ausentes`: the cells of the row that is closest to a header, to map from."""
    totais: dict[str, Decimal] = {}
    """In a dry run: the sum of each amount."""

    @property
    def linhas_efetivas(self) -> int:
        return sum(counts.inseridas + counts.atualizadas for counts in self.tabelas.values())

    @property
    def linhas_removidas(self) -> int:
        return sum(counts.removidas for counts in self.tabelas.values())
