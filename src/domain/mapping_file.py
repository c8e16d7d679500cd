"""The versioned file that carries a site's mappings to another installation."""

from collections.abc import Iterable
from typing import Final, Literal

import msgspec
from msgspec import Struct

from domain.errors import Codigo, Refusal
from domain.mapping import Columns, Mapping
from domain.tipo import TipoArquivo

FORMAT: Final = "bi-comercial-xls/mapeamentos"
VERSION = 1


class Envelope(Struct):
    """What every version has, and so what is read first."""

    formato: Literal["bi-comercial-xls/mapeamentos"]
    versao: int


class MappingFile(Envelope):
    mapeamentos: dict[str, Columns]


def of(mappings: Iterable[Mapping]) -> MappingFile:
    return MappingFile(FORMAT, VERSION, {mapping.tipo: mapping.colunas for mapping in mappings if mapping.colunas})


def read(content: bytes) -> dict[TipoArquivo, Columns]:
    """A file that is not an export is `arquivo_malformado`; a value that is refused, `requisicao_invalida`."""
    versao = _decode(content, Envelope).versao
    if versao != VERSION:
        raise Refusal(
            Codigo.ARQUIVO_MALFORMADO, f"O arquivo é da versão {versao}, e este serviço lê a {VERSION}. Atualize-o."
        )
    mapeamentos = _decode(content, MappingFile).mapeamentos
    if unknown := mapeamentos.keys() - set(TipoArquivo):
        raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Estes tipos não existem: {', '.join(sorted(unknown))}.")
    return {TipoArquivo(tipo): colunas for tipo, colunas in mapeamentos.items()}


def _decode[E: Envelope](content: bytes, shape: type[E]) -> E:
    try:
        # Notepad adds a byte order mark.
        return msgspec.json.decode(content.decode("utf-8-sig"), type=shape)
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        raise Refusal(
            Codigo.ARQUIVO_MALFORMADO, "O arquivo não é uma exportação de mapeamentos, ou está danificado."
        ) from None
