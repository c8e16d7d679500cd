"""The administrator's lists, and the editor of a mapping."""

from asyncio import to_thread
from collections.abc import Callable
from typing import Annotated, Literal

from dishka.integrations.litestar import FromDishka
from litestar import get
from litestar.params import FromPath, FromQuery, QueryParameter

from application.archive import Archive
from application.mappings import EditMappings
from application.queries.administration import Administration, Categoria
from application.queries.uploads import Uploads
from domain.access import MAX_NAME, Escopo
from domain.header import header_key
from domain.layouts import PROFILES
from domain.layouts.model import Need
from domain.mapping import mappable
from domain.processamento import Status
from domain.tipo import TipoArquivo
from entrypoints.web import security
from entrypoints.web.parameters import Page
from entrypoints.web.screens.rendering import Html, Visit, render

_ADMINS = security.page(security.allow(Escopo.ADMIN))


@get("/admin", opt=_ADMINS)
async def overview(
    request: Visit,
    administration: FromDishka[Administration],
    edit: FromDishka[EditMappings],
    archive: FromDishka[Archive],
    aba: FromQuery[Literal["mapeamentos", "chaves", "links", "auditoria", "armazenamento"]] = "mapeamentos",
    categoria: FromQuery[Categoria | None] = None,
    page: Page = 0,
) -> Html:
    tabs: dict[str, tuple[str, Callable[[], object]]] = {
        "mapeamentos": ("mappings", edit.all),
        "chaves": ("keys", administration.keys),
        "links": ("links", administration.links),
        "auditoria": ("trail", lambda: administration.trail(page, 50, categoria)),
        "armazenamento": ("storage", lambda: (archive.state(), archive.garage_is_up())),
    }
    template, read = tabs[aba]
    found = await to_thread(read)
    return render(request, f"admin/{template}.html", aba=aba, found=found, categoria=categoria, max_name=MAX_NAME)


@get("/admin/colunas/{tipo:str}", opt=_ADMINS)
async def editor(
    request: Visit,
    tipo: FromPath[TipoArquivo],
    edit: FromDishka[EditMappings],
    administration: FromDishka[Administration],
    uploads: FromDishka[Uploads],
    processamento: Annotated[int | None, QueryParameter(ge=1, le=2**63 - 1)] = None,
) -> Html:
    """With a `processamento` that failed, it offers that sheet's own headers."""
    mapping = await to_thread(edit.current, tipo)
    upload = await to_thread(uploads.detail, processamento) if processamento else None
    if upload and (upload.tipo_arquivo, upload.status) != (tipo, Status.ERRO):
        upload = None
    headers = await to_thread(uploads.headers, upload.id) if upload else []
    in_sheet = {header_key(header): header for header in headers}
    found = {
        column: in_sheet[key]
        for column, field in mappable(mapping.apply(PROFILES[tipo])).items()
        for key in map(header_key, field.headers)
        if key in in_sheet
    }
    return render(
        request,
        "admin/editor.html",
        mapping=mapping,
        # What is required comes first, and before all what the sheet lacks.
        fields=sorted(
            mappable(PROFILES[tipo]).items(), key=lambda each: (each[1].need is Need.OPTIONAL, each[0] in found)
        ),
        upload=upload,
        headers=list(in_sheet.values()),
        found=found,
        revisions=await to_thread(administration.revisions, tipo),
    )


HANDLERS = [overview, editor]
