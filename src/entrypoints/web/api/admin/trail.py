"""The audit trail and the access log."""

from asyncio import to_thread

from dishka.integrations.litestar import FromDishka
from litestar import get
from litestar.params import FromQuery

from application.queries.administration import Administration, Auditoria, Categoria
from entrypoints.web.parameters import Page, Size


@get("/auditoria", summary="Alterações e acessos, dos mais recentes aos mais antigos")
async def read_trail(
    administration: FromDishka[Administration],
    page: Page = 0,
    size: Size = 50,
    categoria: FromQuery[Categoria | None] = None,
) -> Auditoria:
    return await to_thread(administration.trail, page, size, categoria)


HANDLERS = [read_trail]
