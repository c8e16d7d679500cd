"""A lote: for those who work here, and for whoever holds a link to it."""

from asyncio import to_thread
from uuid import UUID

from dishka.integrations.litestar import FromDishka
from litestar import get
from litestar.params import FromPath, FromQuery

from application.queries.administration import Administration
from application.queries.uploads import LoteStatus, ProblemList, Uploads
from application.reprocess import Reprocess
from domain.access import MAX_SHARE_DAYS, SHARE_DAYS, Escopo
from domain.errors import Codigo, Refusal
from domain.processamento import Status
from entrypoints.web import security
from entrypoints.web.parameters import Id
from entrypoints.web.screens.rendering import Html, Visit, render

PREVIEWS = 10
"""How many of a lote's failed workbooks show their first problems on its page."""


@get("/lotes/{lote:uuid}", opt=security.page(security.STATUS))
async def own_lote(
    request: Visit,
    lote: FromPath[UUID],
    uploads: FromDishka[Uploads],
    administration: FromDishka[Administration],
    reprocess: FromDishka[Reprocess],
) -> Html:
    caller, found = security.caller(request), await to_thread(uploads.lote, lote)
    return render(
        request,
        "lote.html",
        lote=found,
        problems=await to_thread(_previews, uploads, found) if caller.may(Escopo.ENVIO, Escopo.LEITURA) else {},
        links=await to_thread(administration.links, lote) if caller.may(Escopo.ADMIN) else [],
        reprocess=reprocess,
        share_days=SHARE_DAYS,
        max_share_days=MAX_SHARE_DAYS,
    )


@get("/compartilhado/{lote:uuid}", opt=security.SHARED)
async def shared_lote(
    request: Visit, lote: FromPath[UUID], uploads: FromDishka[Uploads], token: FromQuery[str] = ""
) -> Html:
    found = await to_thread(uploads.lote, lote)
    return render(request, "shared.html", lote=found, problems=await to_thread(_previews, uploads, found), token=token)


@get("/compartilhado/{lote:uuid}/{id:int}", opt=security.SHARED)
async def shared_problems(
    request: Visit, lote: FromPath[UUID], id: Id, uploads: FromDishka[Uploads], token: FromQuery[str] = ""
) -> Html:
    item = next((item for item in (await to_thread(uploads.lote, lote)).itens if item.id == id), None)
    if item is None:
        raise Refusal(Codigo.NAO_ENCONTRADO, "Esta planilha não faz parte do lote compartilhado.")
    problems = await to_thread(uploads.problems, id)
    return render(request, "shared_problems.html", lote=lote, item=item, problems=problems, token=token)


def _previews(uploads: Uploads, lote: LoteStatus) -> dict[int, ProblemList]:
    failed = [item.id for item in lote.itens if item.status is Status.ERRO]
    return {id: uploads.problems(id) for id in failed[:PREVIEWS]}


HANDLERS = [own_lote, shared_lote, shared_problems]
