"""The templates."""

from asyncio import to_thread
from urllib.parse import quote

from dishka.integrations.litestar import FromDishka, inject
from litestar import Response, get
from litestar.params import FromPath
from litestar.types import ControllerRouterHandler

from application.ports.writer import XLSX
from application.templates import MakeTemplate
from domain.tipo import TipoArquivo
from entrypoints.web import security


@get("/api/xls/modelos/{tipo:str}", opt=security.OPEN, media_type=XLSX, summary="Modelo de planilha", tags=["Envio"])
@inject
async def template(tipo: FromPath[TipoArquivo], make: FromDishka[MakeTemplate]) -> Response[bytes]:
    """Uma planilha vazia com os cabeçalhos do tipo, e um nome pelo qual ela é reconhecida."""
    made = await to_thread(make, tipo)
    return Response(made.content, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(made.name)}"})


ROUTES: list[ControllerRouterHandler] = [template]
