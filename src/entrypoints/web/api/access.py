"""Signing in and out, and the tokens with which an ERP sends its user to a lote."""

import datetime as dt
from asyncio import to_thread
from typing import Any
from uuid import UUID

from dishka.integrations.litestar import DishkaRouter, FromDishka
from litestar import Request, get, post
from litestar.params import FromQuery, JSONBody, URLEncodedBody
from litestar.response import Redirect
from msgspec import Struct

from application.links import ShareLotes
from application.sessions import SIGN_IN_LINK_PATH, SignIn
from domain.access import Escopo
from entrypoints.settings import Settings
from entrypoints.web import security
from entrypoints.web.errors import problems
from entrypoints.web.screens.sign_in import sign_in_page
from entrypoints.web.security import browser
from entrypoints.web.security.guard import SIGN_IN_PAGE, session_token

AnyRequest = Request[Any, Any, Any]


class SignInForm(Struct, rename="camel"):
    chave: str = ""
    id_token: str = ""
    voltar: str = "/"


def _with_session(request: AnyRequest, settings: Settings, token: str, target: str) -> Redirect:
    return Redirect(target, status_code=303, cookies=[browser.session_cookie(request, settings, token)])


@post(SIGN_IN_PAGE, status_code=303)
async def sign_in(
    request: AnyRequest,
    data: URLEncodedBody[SignInForm],
    entry: FromDishka[SignIn],
    settings: FromDishka[Settings],
) -> Redirect:
    way, secret = (entry.with_firebase, data.id_token) if data.id_token else (entry.with_key, data.chave.strip())
    token = await to_thread(way, secret, browser.address(request))
    return _with_session(request, settings, token, browser.local_path(data.voltar))


@get(SIGN_IN_LINK_PATH, status_code=303)
async def sign_in_by_link(
    request: AnyRequest, entry: FromDishka[SignIn], settings: FromDishka[Settings], token: FromQuery[str] = ""
) -> Redirect:
    return _with_session(request, settings, await to_thread(entry.with_link, token, browser.address(request)), "/")


@post("/sair", status_code=303, opt=security.page(security.SIGNED_IN))
async def sign_out(request: AnyRequest, entry: FromDishka[SignIn], settings: FromDishka[Settings]) -> Redirect:
    await to_thread(entry.out, session_token(request), security.caller(request), browser.address(request))
    return _with_session(request, settings, "", SIGN_IN_PAGE)


@get("/abrir", status_code=303)
async def open_exchange(
    request: AnyRequest, shares: FromDishka[ShareLotes], settings: FromDishka[Settings], token: FromQuery[str] = ""
) -> Redirect:
    visit = await to_thread(shares.redeem, token, browser.address(request))
    cookie = browser.visit_cookie(request, settings, visit.lote, visit.token)
    return Redirect(browser.shared_path(visit.lote), status_code=303, cookies=[cookie])


class Sessao(Struct):
    autor: str
    escopos: list[Escopo]
    csrf: str | None


@get("/api/sessao", opt=security.SIGNED_IN, summary="Quem está chamando, e o que pode")
async def who_am_i(request: AnyRequest) -> Sessao:
    caller = security.caller(request)
    return Sessao(caller.autor, sorted(caller.escopos), security.csrf_token(request) or None)


class PedidoDeTroca(Struct):
    lote: UUID


class Troca(Struct, rename="camel"):
    token: str
    url_abrir: str
    expira_em: dt.datetime


@post(
    "/api/exchange",
    opt=security.allow(Escopo.ENVIO),
    status_code=200,
    responses=problems(404),
    summary="Um endereço que mostra o lote sem pedir entrada: abre uma vez, em até 5 minutos",
)
async def exchange(
    request: AnyRequest, data: JSONBody[PedidoDeTroca], shares: FromDishka[ShareLotes], settings: FromDishka[Settings]
) -> Troca:
    link = await to_thread(shares.exchange, data.lote, security.caller(request).autor)
    return Troca(link.token, f"{browser.base_url(request, settings)}/abrir?token={link.token}", link.expira_em)


ROUTES = [
    DishkaRouter(
        "/",
        route_handlers=[sign_in_page, sign_in, sign_in_by_link, sign_out, open_exchange],
        opt=security.page(security.OPEN),
        include_in_schema=False,
        request_max_body_size=browser.MAX_FORM_BYTES,
    ),
    DishkaRouter(
        "/", route_handlers=[who_am_i, exchange], tags=["Acesso"], request_max_body_size=browser.MAX_FORM_BYTES
    ),
]
