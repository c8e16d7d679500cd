"""Confirming, undoing and reapplying an upload."""

from asyncio import to_thread
from typing import Any

from dishka.integrations.litestar import FromDishka
from litestar import Request, post
from msgspec import Struct

from application.administer import Administer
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
    request: Request[Any, Any, Any], id: Id, data: Confirmacao, administer: FromDishka[Administer]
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
    request: Request[Any, Any, Any], id: Id, data: Justificado, administer: FromDishka[Administer]
) -> Reenfileirado:
    await to_thread(administer.reapply, id, data.by(request))
    return Reenfileirado(id)


HANDLERS = [confirm, reapply]
