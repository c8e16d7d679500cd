"""Parameters that many routes take, bounded to what PostgreSQL can hold."""

from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import PathParameter, QueryParameter
from litestar.types import ASGIApp, Receive, Scope, Send

from domain.errors import Codigo, Refusal

Id = Annotated[int, PathParameter(ge=0, le=2**63 - 1)]
Page = Annotated[int, QueryParameter(ge=0, le=2**31 - 1, description="Conta a partir de 0.")]
Size = Annotated[int, QueryParameter(ge=1, le=200)]


def blank_is_absent(app: ASGIApp) -> ASGIApp:
    """Middleware: `?de=&cursor=` is how forms and HTTP clients write a parameter that has no value."""

    async def without_blanks(scope: Scope, receive: Receive, send: Send) -> None:
        scope["query_string"] = b"&".join(pair for pair in scope["query_string"].split(b"&") if pair.partition(b"=")[2])
        await app(scope, receive, send)

    return without_blanks


async def refuse_nul(connection: ASGIConnection[Any, Any, Any, Any], _: BaseRouteHandler) -> None:
    """A guard of every route: no text column can hold or be compared with a NUL."""
    if "\0" in connection.scope["path"] or 0 in unquote_to_bytes(connection.scope["query_string"]):
        raise Refusal(Codigo.REQUISICAO_INVALIDA, "O endereço tem um caractere nulo (%00). Retire-o.")
