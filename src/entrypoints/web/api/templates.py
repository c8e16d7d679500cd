"""The templates."""

from asyncio import to_thread

from dishka.integrations.litestar import FromDishka, inject
from litestar import Response, get
from litestar.params import FromPath
from litestar.types import ControllerRouterHandler

from application.content import XLSX
from application.templates import MakeTemplate
from domain.tipo import TipoArquivo
from entrypoints.web import security
from entrypoints.web.replies import attachment, giving


@get(
    "/api/xls/modelos/{tipo:str}",
    opt=security.OPEN,
    media_type=XLSX,
    operation_class=giving(XLSX),
    summary="Modelo de planilha",
    tags=["Envio"],
)
@inject
async def template(tipo: FromPath[TipoArquivo], make: FromDishka[MakeTemplate]) -> Response[bytes]:
    """Uma planilha vazia com os cabeçalhos do tipo, e um nome pelo qual ela é reconhecida."""
    made = await to_thread(make, tipo)
    return Response(made.content, headers=attachment(made.name))


ROUTES: list[ControllerRouterHandler] = [template]
