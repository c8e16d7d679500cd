"""Parameters that many routes take, bounded to what PostgreSQL can hold."""

from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import PathParameter, QueryParameter

from domain.errors import Codigo, Refusal

Id = Annotated[int, PathParameter(ge=0, le=2**63 - 1)]
Page = Annotated[int, QueryParameter(ge=0, le=2**31 - 1, description="Conta a partir de 0.")]
Size = Annotated[int, QueryParameter(ge=1, le=200)]


async def refuse_nul(connection: ASGIConnection[Any, Any, Any, Any], _: BaseRouteHandler) -> None:
    """A guard of every route: no text column can hold or be compared with a NUL."""
    if "\0" in connection.scope["path"] or 0 in unquote_to_bytes(connection.scope["query_string"]):
        raise Refusal(Codigo.REQUISICAO_INVALIDA, "O endereço tem um caractere nulo (%00). Retire-o.")
