"""Reading the data: tables, exports, a row's history, an upload's changes, the summary and the coverage."""

import datetime as dt
from asyncio import to_thread
from enum import StrEnum, auto
from threading import Event
from typing import Annotated, Any
from uuid import UUID

from dishka.integrations.litestar import FromDishka, inject
from litestar import Request, Router, get
from litestar.enums import ParamType
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, PathParameter, QueryParameter
from litestar.response.base import ASGIResponse
from litestar.types import ControllerRouterHandler

from application.content import XLSX
from application.export import ExportWorkbook
from application.queries.changes import ChangePage, Changes
from application.queries.coverage import Calendar, Coverage
from application.queries.summary import Dimension, Summaries, Summary
from application.queries.tables import READABLE, ChangeKind, History, Period, RowPage, Selection, Tables
from domain.access import Escopo
from domain.cells.words import code
from domain.errors import Codigo, Refusal
from domain.layouts import DATA_TABLES
from domain.text import clean
from entrypoints.web import security
from entrypoints.web.download import Download
from entrypoints.web.parameters import Id, blank_is_absent
from entrypoints.web.replies import Exact, giving

PAGE_SIZE = 1000
_CSV = "text/csv"

TableName = Annotated[str, PathParameter(schema_extra={"enum": list(READABLE)})]
Limit = Annotated[int | None, QueryParameter(ge=1, le=10_000, description=f"Itens por página. Padrão: {PAGE_SIZE}.")]
Cursor = Annotated[str | None, QueryParameter(description="O `proximoCursor` da página anterior.")]


class Formato(StrEnum):
    JSON = auto()
    CSV = auto()
    XLSX = auto()


@get(
    "/api/bi/{tabela:str}",
    summary="As linhas de uma tabela",
    operation_class=giving(_CSV, XLSX),
    responses={200: ResponseSpec(RowPage, False, description="Uma página ou, com `formato`, todas as linhas.")},
)
@inject
async def table_rows(
    request: Request[Any, Any, Any],
    tables: FromDishka[Tables],
    export_workbook: FromDishka[ExportWorkbook],
    tabela: TableName,
    de: FromQuery[dt.date | None] = None,
    ate: FromQuery[dt.date | None] = None,
    filial: FromQuery[str | None] = None,
    limite: Limit = None,
    cursor: Cursor = None,
    formato: FromQuery[Formato] = Formato.JSON,
) -> ASGIResponse:
    """Na ordem da chave natural. Um filtro que a tabela não tem é recusado."""
    selection = Selection(_table(tabela), Period(de, ate), _branch(filial) if filial else None)
    if formato is Formato.JSON:
        page = await to_thread(tables.page, selection, limite or PAGE_SIZE, cursor)
        return Exact(page).to_asgi_response(None, request)
    if limite or cursor:
        raise Refusal(Codigo.REQUISICAO_INVALIDA, "Uma exportação traz todas as linhas: retire limite e cursor.")
    name, abandoned = f"{tabela}.{formato}", Event()
    if formato is Formato.CSV:
        return Download(tables.csv(selection), abandoned, name=name, media_type=_CSV)
    return Download(export_workbook(selection, abandoned), abandoned, name=name, media_type=XLSX)


@get("/api/bi/{tabela:str}/{id:uuid}/historico", summary="As versões de uma linha")
@inject
async def row_history(tables: FromDishka[Tables], tabela: TableName, id: FromPath[UUID]) -> Exact[History]:
    """Da mais antiga à mais recente, mesmo que a linha tenha sido removida."""
    return Exact(await to_thread(tables.history, _table(tabela), id))


@get("/api/comercial/processamentos/{id:int}/alteracoes", summary="O que um envio inseriu, alterou e removeu")
@inject
async def upload_changes(
    changes: FromDishka[Changes],
    id: Id,
    tabela: Annotated[str | None, QueryParameter(schema_extra={"enum": list(DATA_TABLES)})] = None,
    tipo: FromQuery[ChangeKind | None] = None,
    limite: Limit = None,
    cursor: Cursor = None,
) -> Exact[ChangePage]:
    table = _table(tabela, Codigo.REQUISICAO_INVALIDA) if tabela else None
    return Exact(await to_thread(changes.page, id, limite or PAGE_SIZE, cursor, table=table, kind=tipo))


@get("/api/bi/resumo", summary="Volume, receita, margem e meta")
@inject
async def sales_summary(
    summaries: FromDishka[Summaries],
    de: FromQuery[dt.date | None] = None,
    ate: FromQuery[dt.date | None] = None,
    por: FromQuery[Dimension] = Dimension.MES,
) -> Exact[Summary]:
    """Devoluções contam como negativas. A meta é a do mês inteiro, mesmo que o período cubra só parte dele."""
    return Exact(await to_thread(summaries.summary, Period(de, ate), por))


@get("/api/bi/cobertura", summary="Os envios que cobrem cada filial e dia")
@inject
async def coverage_calendar(
    coverage: FromDishka[Coverage], de: FromQuery[dt.date | None] = None, ate: FromQuery[dt.date | None] = None
) -> Calendar:
    """Um dia sem arquivo aparece com `processamentos` vazio. Sem período, o último mês coberto."""
    return await to_thread(coverage.calendar, Period(de, ate))


def _table(name: str, unknown: Codigo = Codigo.NAO_ENCONTRADO) -> str:
    table = READABLE.get(name.removeprefix("bi_"))
    if table is None:
        raise Refusal(unknown, f"Esta tabela não existe. Use uma destas: {', '.join(READABLE)}.")
    return table.name


def _branch(typed: str) -> str:
    """As a cell is read, so that `007` finds branch 7."""
    stored = code(clean(typed))
    if not isinstance(stored, str):
        raise Refusal(Codigo.REQUISICAO_INVALIDA, "O filtro filial não é um código de filial.")
    return stored


async def _refuse_unknown_parameters(request: Request[Any, Any, Any]) -> None:
    """A filter that was mistyped, or given twice, would otherwise answer another question without a word."""
    known = [
        name
        for name, parameter in request.route_handler.parsed_fn_signature.parameters.items()
        if getattr(parameter.kwarg_definition, "param_type", None) is ParamType.QUERY
    ]
    given = [name for name, _ in request.query_params.multi_items()]
    if len(given) > len(set(given) & set(known)):
        advice = f"Use, uma vez cada, apenas: {', '.join(known)}." if known else "Esta rota não tem nenhum."
        raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Parâmetro desconhecido ou repetido. {advice}")


ROUTES: list[ControllerRouterHandler] = [
    Router(
        "/",
        route_handlers=[table_rows, row_history, upload_changes, sales_summary, coverage_calendar],
        opt=security.allow(Escopo.LEITURA),
        middleware=[blank_is_absent],
        before_request=_refuse_unknown_parameters,
        tags=["Dados"],
    )
]
