"""Confirming, undoing and reapplying an upload."""

from asyncio import to_thread
from typing import Any

from dishka.integrations.litestar import FromDishka
from litestar import Request, post
from litestar.params import JSONBody
from msgspec import Struct

from application.administer import Administer
from application.undo import UndoUpload
from domain.processamento import Status
from entrypoints.web.api.admin.justified import Justificado
from entrypoints.web.errors import problems
from entrypoints.web.parameters import Id


class Confirmacao(Justificado):
    remover: bool


class Reenfileirado(Struct):
    id: int
    status: Status = Status.PENDENTE


@post(
    "/processamentos/{id:int}/confirmar",
    status_code=202,
    responses=problems(409),
    summary="Libera, com ou sem as remoções, um envio que parou por remoção em massa",
)
async def confirm(
    request: Request[Any, Any, Any], id: Id, data: JSONBody[Confirmacao], administer: FromDishka[Administer]
) -> Reenfileirado:
    await to_thread(administer.confirm, id, data.remover, data.by(request))
    return Reenfileirado(id)


@post(
    "/processamentos/{id:int}/reaplicar",
    status_code=202,
    responses=problems(409),
    summary="Executa de novo um envio já terminado, como o mais recente",
)
async def reapply(
    request: Request[Any, Any, Any], id: Id, data: JSONBody[Justificado], administer: FromDishka[Administer]
) -> Reenfileirado:
    await to_thread(administer.reapply, id, data.by(request))
    return Reenfileirado(id)


class Desfeito(Struct):
    id: int


@post(
    "/processamentos/{id:int}/desfazer",
    status_code=200,
    responses=problems(409),
    summary="Desfaz a última execução de um envio",
)
async def undo(
    request: Request[Any, Any, Any], id: Id, data: JSONBody[Justificado], undo_upload: FromDishka[UndoUpload]
) -> Desfeito:
    reason = data.by(request)
    await to_thread(undo_upload, id, reason.autor, reason.justificativa)
    return Desfeito(id)


HANDLERS = [confirm, reapply, undo]
