"""Confirming, undoing and reapplying an upload. Each replies with the upload as it then is."""

from asyncio import to_thread
from typing import Any

from dishka.integrations.litestar import FromDishka
from litestar import Request, post
from litestar.params import JSONBody

from application.administer import Administer
from application.queries.uploads import Processamento, Uploads
from application.undo import UndoUpload
from entrypoints.web.api.admin.justified import Justificado
from entrypoints.web.errors import problems
from entrypoints.web.parameters import Id


class Confirmacao(Justificado):
    remover: bool


def _action(name: str, status: int, summary: str) -> post:
    return post(f"/processamentos/{{id:int}}/{name}", status_code=status, responses=problems(409), summary=summary)


@_action("confirmar", 202, "Libera, com ou sem as remoções, um envio que parou por remoção em massa")
async def confirm(
    request: Request[Any, Any, Any],
    id: Id,
    data: JSONBody[Confirmacao],
    administer: FromDishka[Administer],
    uploads: FromDishka[Uploads],
) -> Processamento:
    await to_thread(administer.confirm, id, data.remover, data.by(request))
    return await to_thread(uploads.detail, id)


@_action("reaplicar", 202, "Executa de novo um envio já terminado, como o mais recente")
async def reapply(
    request: Request[Any, Any, Any],
    id: Id,
    data: JSONBody[Justificado],
    administer: FromDishka[Administer],
    uploads: FromDishka[Uploads],
) -> Processamento:
    await to_thread(administer.reapply, id, data.by(request))
    return await to_thread(uploads.detail, id)


@_action("desfazer", 200, "Desfaz a última execução de um envio")
async def undo(
    request: Request[Any, Any, Any],
    id: Id,
    data: JSONBody[Justificado],
    undo_upload: FromDishka[UndoUpload],
    uploads: FromDishka[Uploads],
) -> Processamento:
    reason = data.by(request)
    await to_thread(undo_upload, id, reason.autor, reason.justificativa)
    return await to_thread(uploads.detail, id)


HANDLERS = [confirm, reapply, undo]
