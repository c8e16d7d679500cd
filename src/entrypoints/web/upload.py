"""The one file of a multipart request, written to disk as it arrives.

Litestar's own form parser would keep any part that is not a file in memory, and read them all before one is judged.
"""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from litestar import Request
from litestar.exceptions import InternalServerException
from litestar.exceptions.http_exceptions import RequestEntityTooLarge
from litestar.openapi.spec import OpenAPIFormat, OpenAPIMediaType, OpenAPIType, RequestBody, Schema
from multipart import (  # type: ignore[import-untyped]
    MultipartError,
    MultipartSegment,
    PushMultipartParser,
    parse_options_header,
)

from domain.errors import Codigo, Refusal
from entrypoints.web.openapi import Documented

MAX_REQUEST = 50 * 1024 * 1024
"""A route that takes an upload gives this as its `request_max_body_size`."""

_PART = "arquivo"
_FORM = "multipart/form-data"
# As .NET sends a name with accents.
_ENCODED_NAME = re.compile(r";\s*filename\*=utf-8''([^;\"]+)", re.IGNORECASE)


@dataclass
class TakesUpload(Documented):
    """The `operation_class` of such a route."""

    def __post_init__(self) -> None:
        file = Schema(type=OpenAPIType.STRING, format=OpenAPIFormat.BINARY, description="Um .xlsx, ou um .zip deles.")
        form = Schema(type=OpenAPIType.OBJECT, properties={_PART: file}, required=[_PART], additional_properties=False)
        self.request_body = RequestBody({_FORM: OpenAPIMediaType(form)}, required=True)
        super().__post_init__()


@asynccontextmanager
async def uploaded(request: Request[Any, Any, Any]) -> AsyncIterator[tuple[str, IO[bytes]]]:
    """The file's name and bytes, for as long as the block lasts."""
    with TemporaryFile() as file:
        try:
            name = await _receive(request, file)
        except RequestEntityTooLarge:
            raise Refusal(Codigo.LIMITE_EXCEDIDO, "O envio passa de 50 MiB. Divida-o em envios menores.") from None
        except MultipartError, InternalServerException:  # The latter is Litestar's word for a client that left.
            raise _invalid("O corpo da requisição está malformado ou incompleto.") from None
        file.seek(0)
        yield name, file


async def _receive(request: Request[Any, Any, Any], file: IO[bytes]) -> str:
    media_type, options = parse_options_header(request.headers.get("content-type", ""))
    if media_type != _FORM:
        raise _invalid(f"A requisição não é {_FORM}.")
    name = None
    with PushMultipartParser(options.get("boundary", ""), header_charset="latin-1") as parser:
        async for chunk in request.stream():
            for event in () if parser.closed else parser.parse(chunk):
                if isinstance(event, MultipartSegment):
                    if name is not None or event.name != _PART:
                        raise _invalid("A requisição tem uma parte a mais, ou com outro nome.")
                    name = _file_name(event)
                elif event:
                    file.write(event)
    if name is None:
        raise _invalid("A requisição não tem arquivo.")
    return name


def _file_name(part: MultipartSegment) -> str:
    if encoded := _ENCODED_NAME.search(part.header("Content-Disposition", "")):
        return unquote(encoded[1])
    if not part.filename:
        raise _invalid("A parte enviada é um texto, e não um arquivo.")
    # A name in another encoding loses its accents, rather than fail a zip whose own name does not matter.
    return str(part.filename).encode("latin-1", "replace").decode(errors="replace")


def _invalid(why: str) -> Refusal:
    advice = f'Envie {_FORM} com uma única parte, o arquivo, chamada "{_PART}" (curl -F {_PART}=@lote.zip).'
    return Refusal(Codigo.REQUISICAO_INVALIDA, f"{why} {advice}")
