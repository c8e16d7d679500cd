"""What administrators look up: keys, share links, revisions of mappings and the audit trail."""

import datetime as dt
from enum import StrEnum, auto
from typing import Protocol
from uuid import UUID

from msgspec import Struct

from domain.access import Escopo
from domain.mapping import Columns
from domain.tipo import TipoArquivo


class Chave(Struct, frozen=True, rename="camel"):
    id: int
    nome: str
    escopos: list[Escopo]
    criada_em: dt.datetime
    criada_por: str
    usada_em: dt.datetime | None
    """To the minute."""
    revogada_em: dt.datetime | None


class LinkCompartilhado(Struct, frozen=True, rename="camel"):
    id: int
    lote: UUID
    criado_em: dt.datetime
    criado_por: str
    expira_em: dt.datetime
    revogado_em: dt.datetime | None
    ativo: bool


class Revisao(Struct, frozen=True, rename="camel"):
    revisao: int
    colunas: Columns
    """Empty where the mapping was deleted."""
    autor: str
    justificativa: str
    criado_em: dt.datetime


class Categoria(StrEnum):
    ALTERACAO = auto()
    ACESSO = auto()


class Evento(Struct, frozen=True):
    id: int
    em: dt.datetime
    categoria: Categoria
    autor: str
    acao: str
    alvo: str
    justificativa: str | None
    endereco: str | None


class Auditoria(Struct, frozen=True):
    itens: list[Evento]
    page: int
    size: int
    total: int


class Administration(Protocol):
    """Each list is newest first."""

    def keys(self) -> list[Chave]: ...

    def links(self, lote: UUID | None = None) -> list[LinkCompartilhado]: ...

    def revisions(self, tipo: TipoArquivo) -> list[Revisao]: ...

    def trail(self, page: int, size: int, categoria: Categoria | None = None) -> Auditoria: ...
