"""What became of an upload."""

import asyncio
import os
from asyncio import to_thread
from contextlib import ExitStack, suppress
from typing import Annotated, Any, Literal
from uuid import UUID

from dishka.integrations.litestar import FromDishka, inject
from litestar import MediaType, Request, Response, Router, get
from litestar.background_tasks import BackgroundTask
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, QueryParameter
from litestar.response import Stream

from application.archive import Archive
from application.content import XLSX, chunks_of
from application.queries.uploads import LoteEvents, LoteStatus, ProblemList, Processamento, ProcessamentoPage, Uploads
from application.report import ReportProblems
from domain.access import Escopo
from domain.errors import Unavailable
from domain.processamento import Status
from domain.tipo import TipoArquivo
from entrypoints.web import security
from entrypoints.web.parameters import Id, Page, Size, blank_is_absent
from entrypoints.web.replies import attachment, giving

_TICK_S = 0.5
"""How often a waiter sees whether the server is stopping."""
_RECHECK_S = 5
"""And how often it asks although it heard nothing: a connection pooler may not pass notifications on."""


@get("/processamentos", opt=security.STATUS, summary="Lista os envios, do mais novo ao mais antigo")
@inject
async def processamentos(
    uploads: FromDishka[Uploads],
    page: Page = 0,
    size: Size = 20,
    status: FromQuery[Status | None] = None,
    tipo: FromQuery[TipoArquivo | None] = None,
    busca: Annotated[str, QueryParameter(max_length=255, description="Parte do nome do arquivo.")] = "",
) -> ProcessamentoPage:
    return await to_thread(uploads.page, page, size, status, tipo, busca)


@get("/processamentos/{id:int}", opt=security.STATUS, summary="O estado e as contagens de uma planilha")
@inject
async def processamento(id: Id, uploads: FromDishka[Uploads]) -> Processamento:
    return await to_thread(uploads.detail, id)


@get("/processamentos/{id:int}/logs", opt=security.STATUS, media_type=MediaType.TEXT, summary="O log de uma planilha")
@inject
async def logs(id: Id, uploads: FromDishka[Uploads]) -> str:
    return await to_thread(uploads.log, id)


@get("/lotes/{lote:uuid}", opt=security.STATUS, summary="O estado de um lote")
@inject
async def lote_status(
    request: Request[Any, Any, Any],
    lote: FromPath[UUID],
    uploads: FromDishka[Uploads],
    events: FromDishka[LoteEvents],
    aguardar: Annotated[float, QueryParameter(ge=0, le=60, description="Segundos a esperar pela conclusão.")] = 0,
) -> LoteStatus:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    deadline = loop.time() + aguardar
    # Watching starts before the first look, so that nothing ends unseen between the two.
    with events.watch(lote, lambda: loop.call_soon_threadsafe(changed.set)):
        found = await to_thread(uploads.lote, lote)
        while not found.concluido and loop.time() < deadline and not request.app.state.stopping:
            heard = await _hear(request, changed, min(deadline, loop.time() + _RECHECK_S))
            # Through an outage the wait goes on, and ends with what was last seen.
            with suppress(Unavailable):
                if not heard or await to_thread(uploads.is_complete, lote):
                    found = await to_thread(uploads.lote, lote)
    return found


async def _hear(request: Request[Any, Any, Any], changed: asyncio.Event, until: float) -> bool:
    loop = asyncio.get_running_loop()
    while (left := until - loop.time()) > 0 and not request.app.state.stopping:
        with suppress(TimeoutError):
            await asyncio.wait_for(changed.wait(), min(left, _TICK_S))
            changed.clear()
            return True
    return False


@get(
    "/processamentos/{id:int}/problemas",
    opt=security.allow(Escopo.ENVIO, Escopo.LEITURA),
    operation_class=giving(XLSX),
    responses={200: ResponseSpec(ProblemList, False, description="Os primeiros 1.000, com os erros primeiro.")},
    summary="O que há de errado em uma planilha, célula por célula",
)
@inject
async def problemas(
    id: Id,
    uploads: FromDishka[Uploads],
    report: FromDishka[ReportProblems],
    formato: FromQuery[Literal["json", "xlsx"]] = "json",
) -> Response[ProblemList | bytes]:
    if formato == "xlsx":
        return Response(await to_thread(report, id), media_type=XLSX, headers=attachment(f"problemas-{id}.xlsx"))
    return Response(await to_thread(uploads.problems, id))


@get(
    "/processamentos/{id:int}/arquivo",
    opt=security.allow(Escopo.LEITURA),
    media_type=XLSX,
    responses={200: ResponseSpec(None, False, description="A planilha, byte por byte.")},
    operation_class=giving(XLSX),
    summary="A planilha como foi enviada",
)
@inject
async def arquivo(
    request: Request[Any, Any, Any], id: Id, uploads: FromDishka[Uploads], archive: FromDishka[Archive]
) -> Stream:
    name = (await to_thread(uploads.detail, id)).nome_arquivo
    with ExitStack() as stack:
        file = await to_thread(stack.enter_context, archive.fetch(id))
        await security.log_download(request, id)
        headers = attachment(name) | {"Content-Length": str(file.seek(0, os.SEEK_END))}
        return Stream(chunks_of(file), headers=headers, background=BackgroundTask(stack.pop_all().close))


ROUTES = [
    Router(
        "/api/comercial",
        route_handlers=[processamentos, processamento, logs, lote_status, problemas, arquivo],
        middleware=[blank_is_absent],
        tags=["Acompanhamento"],
    )
]
