"""Choosing workbooks, and reading their dry run before they are sent."""

from asyncio import to_thread

from dishka.integrations.litestar import FromDishka
from litestar import get, post

from application.rehearse import RehearseLote
from domain.access import Escopo
from entrypoints.web import security
from entrypoints.web.screens.rendering import Html, Visit, render
from entrypoints.web.upload import MAX_REQUEST, uploaded


@get("/enviar", opt=security.page(security.allow(Escopo.ENVIO)))
async def choose(request: Visit) -> Html:
    return render(request, "send.html", max_bytes=MAX_REQUEST)


@post("/enviar/conferir", opt=security.allow(Escopo.ENVIO), status_code=200, request_max_body_size=MAX_REQUEST)
async def dry_run(request: Visit, rehearse: FromDishka[RehearseLote]) -> Html:
    """A part of the page. It is refused as the API would, so that the script has one kind of refusal to show."""
    async with uploaded(request) as (name, file):
        return render(request, "parts/rehearsal.html", rehearsal=await to_thread(rehearse, name, file))


HANDLERS = [choose, dry_run]
