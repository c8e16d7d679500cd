"""The list of workbooks, and what became of one."""

from asyncio import to_thread
from itertools import groupby
from typing import Annotated

from dishka.integrations.litestar import FromDishka
from litestar import get
from litestar.params import FromQuery, QueryParameter
from litestar.response import Redirect

from application.queries.changes import Changes
from application.queries.tables import ChangeKind
from application.queries.uploads import Processamento, Uploads
from application.reprocess import Reprocess
from domain.access import Escopo
from domain.job import Counts
from domain.layouts import PROFILES
from domain.processamento import ENDED, Status
from domain.tipo import TipoArquivo
from entrypoints.web import security
from entrypoints.web.parameters import Id, Page
from entrypoints.web.screens.rendering import Html, Visit, render

PAGE_SIZE = 25


@get("/", opt=security.page(security.OPEN), status_code=303)
async def home() -> Redirect:
    return Redirect("/processamentos", status_code=303)


@get("/processamentos", opt=security.page(security.STATUS))
async def listing(
    request: Visit,
    uploads: FromDishka[Uploads],
    page: Page = 0,
    status: FromQuery[str] = "",
    tipo: FromQuery[str] = "",
    busca: Annotated[str, QueryParameter(max_length=255)] = "",
) -> Html:
    state, kind = Status.__members__.get(status), TipoArquivo.__members__.get(tipo)
    # Counted first: work that ends between the two reads then costs one more refresh, rather than a stale page.
    totals = await to_thread(lambda: {each: uploads.page(0, 1, each).total for each in Status})
    found = await to_thread(uploads.page, page, PAGE_SIZE, state, kind, busca)
    return render(request, "uploads.html", found=found, totals=totals, status=state, tipo=kind, busca=busca)


@get("/processamentos/{id:int}", opt=security.page(security.STATUS))
async def detail(
    request: Visit,
    id: Id,
    uploads: FromDishka[Uploads],
    changes: FromDishka[Changes],
    reprocess: FromDishka[Reprocess],
    tabela: FromQuery[str | None] = None,
    alteracao: FromQuery[ChangeKind | None] = None,
    cursor: FromQuery[str | None] = None,
) -> Html:
    caller = security.caller(request)
    upload = await to_thread(uploads.detail, id)
    lote = await to_thread(uploads.lote, upload.lote)
    tables = _in_order(upload)
    if not tabela:
        tabela, alteracao = _most_telling(upload, tables)
    problems = changed = None
    if upload.status in ENDED and caller.may(Escopo.ENVIO, Escopo.LEITURA):
        problems = await to_thread(uploads.problems, id)
    if upload.status in ENDED and caller.may(Escopo.LEITURA):
        changed = await to_thread(changes.page, id, PAGE_SIZE, cursor, table=tabela, kind=alteracao)
    runs = groupby(changed.itens if changed else [], lambda each: (each.tabela, each.tipo_alteracao, each.aplicada_em))
    return render(
        request,
        "upload.html",
        upload=upload,
        lote=lote,
        log=await to_thread(uploads.log, id),
        problems=problems,
        tables=tables,
        shown=(tabela, alteracao),
        changed=changed,
        groups=[list(group) for _, group in runs],
        cursor=cursor,
        reprocess=reprocess,
    )


def _in_order(upload: Processamento) -> list[str]:
    """The main table, and the others that changed."""
    main = PROFILES[upload.tipo_arquivo].layouts[0].target.name
    tables = (table for table, counts in upload.tabelas.items() if table == main or counts != Counts())
    return sorted(tables, key=lambda table: (table != main, table))


def _most_telling(upload: Processamento, tables: list[str]) -> tuple[str | None, ChangeKind | None]:
    """A few corrections would otherwise hide behind thousands of new rows."""
    for table in tables:
        counts = upload.tabelas[table]
        for kind, count in (
            (ChangeKind.ALTERACAO, counts.atualizadas),
            (ChangeKind.REMOCAO, counts.removidas),
            (ChangeKind.INSERCAO, counts.inseridas),
        ):
            if count:
                return table, kind
    return None, None


HANDLERS = [home, listing, detail]
