"""The check that every request passes before its handler runs, and so before its body is read."""

from asyncio import to_thread
from typing import Any, cast
from urllib.parse import quote, urlencode

from litestar import Request
from litestar.handlers import BaseRouteHandler
from litestar.response import Redirect

from application.links import ShareLotes
from application.sessions import Authenticate, LogDownload
from domain.access import ANONYMOUS, Caller, Escopo
from domain.errors import Codigo, Refusal
from entrypoints.settings import Settings
from entrypoints.web.security import browser
from entrypoints.web.security.browser import Connection, resolve
from entrypoints.web.security.headers import allows_cors
from entrypoints.web.security.rules import Anonymous, rule_of

SIGN_IN_PAGE = "/entrar"
_READS = ("GET", "HEAD")


class SignInFirst(Exception):
    """Someone who is signed out asked for a page."""


def caller(connection: Connection) -> Caller:
    """`ANONYMOUS`, who may nothing, where the route let in someone with no credential."""
    return cast(Caller, connection.state.get("caller", ANONYMOUS))


def session_token(connection: Connection) -> str:
    """Empty unless the caller came by a session."""
    return cast(str, connection.state.get("session_token", ""))


def csrf_token(connection: Connection) -> str:
    token = session_token(connection)
    return token and browser.csrf_for(token)


async def log_download(connection: Connection, processamento_id: int) -> None:
    log = await resolve(connection, LogDownload)
    await to_thread(log, processamento_id, caller(connection), browser.address(connection))


async def guard(connection: Connection, handler: BaseRouteHandler) -> None:
    request = cast(Request[Any, Any, Any], connection)
    if request.method == "OPTIONS":  # Litestar's own empty reply. A preflight never has credentials.
        return
    rule = rule_of(handler)
    if rule is None:
        raise Refusal(Codigo.SEM_PERMISSAO, "Esta rota não declara quem pode usá-la, e por isso está fechada.")
    if rule.anonymous is Anonymous.WITH_LINK:
        token = request.query_params.get("token") or request.cookies.get(browser.VISIT_COOKIE, "")
        await to_thread((await resolve(request, ShareLotes)).admit, token, request.path_params["lote"])
        return
    settings = await resolve(request, Settings)
    is_open = rule.anonymous is Anonymous.ALWAYS or (
        rule.anonymous is Anonymous.IF_ENABLED and settings.leitura_anonima
    )
    if is_open and request.method not in _READS:
        browser.check_same_origin(request, settings)
    elif rule.page or not is_open:
        await _identify(request, settings)
    if is_open:
        return
    if caller(request) is ANONYMOUS:
        if rule.page:
            raise SignInFirst
        raise Refusal(Codigo.NAO_AUTENTICADO, "Envie uma chave válida em Authorization: Bearer ou em X-Api-Key.")
    if not caller(request).may(*rule.escopos):
        needed = " ou ".join(dict.fromkeys((*rule.escopos, Escopo.ADMIN)))
        raise Refusal(Codigo.SEM_PERMISSAO, f"Isto exige o escopo {needed}. Peça acesso a um administrador.")


async def _identify(request: Request[Any, Any, Any], settings: Settings) -> None:
    """A key that is sent decides alone: a bad one does not fall back on the cookie."""
    authenticate = await resolve(request, Authenticate)
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    key = request.headers.get("x-api-key") or (bearer.strip() if scheme.lower() == "bearer" else "")
    token = request.cookies.get(browser.session_cookie_name(request, settings))
    from_another_site = allows_cors(request.scope["path"]) and "origin" in request.headers
    if key:
        request.state.caller = await to_thread(authenticate.key, key) or ANONYMOUS
    elif token and not from_another_site and (person := await to_thread(authenticate.session, token)):
        request.state.caller, request.state.session_token = person, token
        if request.method not in _READS:
            await browser.check_csrf(request, token)


def to_sign_in(request: Request[Any, Any, Any], _: Exception) -> Redirect:
    """And back afterwards, if it was a page to read."""
    query = request.scope["query_string"].decode("latin-1")
    here = quote(request.scope["path"]) + (query and f"?{query}") if request.method in _READS else "/"
    return Redirect(f"{SIGN_IN_PAGE}?{urlencode({'voltar': here})}", status_code=303)
