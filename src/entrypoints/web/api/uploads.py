"""Sending workbooks, trying them out, and sending them round again."""

from asyncio import to_thread
from typing import Any
from uuid import UUID

from dishka.integrations.litestar import FromDishka, inject
from litestar import Request, Response, Router, post
from litestar.params import FromPath
from msgspec import Struct

from application.receive import Receipt, ReceiveLote
from application.rehearse import Rehearsal, RehearseLote
from application.reprocess import Reprocess
from domain.access import Escopo
from entrypoints.web import security
from entrypoints.web.errors import problems
from entrypoints.web.parameters import Id
from entrypoints.web.replies import Exact
from entrypoints.web.upload import MAX_REQUEST, TakesUpload, uploaded


class Requeued(Struct):
    reenfileirados: int


@post("/xls/processar", status_code=202, operation_class=TakesUpload, summary="Envia um lote de planilhas")
@inject
async def processar(request: Request[Any, Any, Any], receive: FromDishka[ReceiveLote]) -> Response[Receipt]:
    async with uploaded(request) as (name, file):
        receipt = await to_thread(receive, name, file, security.caller(request).autor)
    return Response(receipt, headers={"Location": f"/api/comercial/lotes/{receipt.lote}"})


@post("/xls/conferir", status_code=200, operation_class=TakesUpload, summary="Confere um lote, sem gravar nada")
@inject
async def conferir(request: Request[Any, Any, Any], rehearse: FromDishka[RehearseLote]) -> Response[Rehearsal]:
    async with uploaded(request) as (name, file):
        return Exact(await to_thread(rehearse, name, file))


@post(
    "/comercial/processamentos/{id:int}/reprocessar",
    status_code=202,
    responses=problems(409),
    summary="Reprocessa uma planilha em ERRO",
)
@inject
async def reprocessar(request: Request[Any, Any, Any], id: Id, reprocess: FromDishka[Reprocess]) -> Requeued:
    return Requeued(await to_thread(reprocess.one, id, security.caller(request).autor))


@post("/comercial/lotes/{lote:uuid}/reprocessar", status_code=202, summary="Reprocessa as planilhas em ERRO de um lote")
@inject
async def reprocessar_lote(
    request: Request[Any, Any, Any], lote: FromPath[UUID], reprocess: FromDishka[Reprocess]
) -> Requeued:
    return Requeued(await to_thread(reprocess.lote, lote, security.caller(request).autor))


@post("/comercial/processamentos/reprocessar", status_code=202, summary="Reprocessa todas as planilhas em ERRO")
@inject
async def reprocessar_todos(request: Request[Any, Any, Any], reprocess: FromDishka[Reprocess]) -> Requeued:
    return Requeued(await to_thread(reprocess.all, security.caller(request).autor))


ROUTES = [
    Router(
        "/api",
        route_handlers=[processar, conferir, reprocessar, reprocessar_lote, reprocessar_todos],
        opt=security.allow(Escopo.ENVIO),
        request_max_body_size=MAX_REQUEST,
        tags=["Envio"],
    )
]
