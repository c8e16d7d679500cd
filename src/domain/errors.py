"""What can go wrong, in the words of the person who asked."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct


class Codigo(StrEnum):
    """The stable `codigo` of a refused request."""

    REQUISICAO_INVALIDA = "requisicao_invalida"
    ZIP_INVALIDO = "zip_invalido"
    LOTE_VAZIO = "lote_vazio"
    ARQUIVO_MALFORMADO = "arquivo_malformado"
    TIPO_DESCONHECIDO = "tipo_desconhecido"
    NAO_AUTENTICADO = "nao_autenticado"
    SEM_PERMISSAO = "sem_permissao"
    NAO_ENCONTRADO = "nao_encontrado"
    CONFLITO = "conflito"
    LIMITE_EXCEDIDO = "limite_excedido"
    ARMAZENAMENTO_INDISPONIVEL = "armazenamento_indisponivel"


class FileFault(Struct, frozen=True, rename="camel"):
    nome_arquivo: str
    codigo: Codigo
    motivo: str


class Refusal(Exception):
    """A request that cannot be met. `detail` says what to do, and never quotes a workbook or an exception."""

    def __init__(self, codigo: Codigo, detail: str, arquivos: Sequence[FileFault] = ()) -> None:
        super().__init__(codigo, detail, arquivos)
        self.codigo = codigo
        self.detail = detail
        self.arquivos = arquivos


class Unavailable(Exception):
    """A service is down or frozen. It is waited out, and is never the workbook's fault."""


class ClaimLost(Exception):
    """The job is no longer this worker's, so nothing of it may be written."""
