"""What a browser holds and says: cookies, the CSRF token, where a request comes from and where it may be sent."""

import datetime as dt
import re
from hmac import compare_digest
from typing import Any
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie

from application.links import IssuedLink
from domain.access import SESSION_LIFE, VISIT_LIFE, digest
from domain.errors import Codigo, Refusal
from entrypoints.settings import Settings

CSRF_HEADER = "X-CSRF-Token"
CSRF_FIELD = "csrf"
VISIT_COOKIE = "bi_visita"
MAX_FORM_BYTES = 64 * 1024
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")

Connection = ASGIConnection[Any, Any, Any, Any]


async def resolve[T](connection: Connection, kind: type[T]) -> T:
    """For guards and hooks, which get no injection."""
    found: T = await connection.app.state.dishka_container.get(kind)
    return found


def address(connection: Connection) -> str:
    return connection.client.host if connection.client else ""


def over_https(connection: Connection, settings: Settings) -> bool:
    """The gateway's header is taken on trust: forging it only makes one's own cookie stricter."""
    scheme = connection.headers.get("x-forwarded-proto", connection.scope["scheme"])
    return scheme.startswith("https") or settings.public_url.startswith("https://")


def base_url(connection: Connection, settings: Settings) -> str:
    scheme = "https" if over_https(connection, settings) else "http"
    return settings.public_url.rstrip("/") or f"{scheme}://{connection.url.netloc}"


def shared_path(lote: UUID) -> str:
    return f"/compartilhado/{lote}"


def share_url(connection: Connection, settings: Settings, link: IssuedLink) -> str:
    """The token is in the query, which no log of this service has."""
    return f"{base_url(connection, settings)}{shared_path(link.lote)}?token={link.token}"


def local_path(target: str) -> str:
    """Where to go after signing in: never another host."""
    return target if _LOCAL_PATH.fullmatch(target) else "/"


def session_cookie_name(connection: Connection, settings: Settings) -> str:
    if over_https(connection, settings):
        return "__Host-bi_sessao"
    # Cookies ignore ports, and several instances may run on one machine.
    port = re.search(r":(\d+)$", connection.headers.get("host", ""))
    return f"bi_sessao_{port[1]}" if port else "bi_sessao"


def session_cookie(connection: Connection, settings: Settings, token: str) -> Cookie:
    """With no token, it clears the cookie."""
    life = SESSION_LIFE if token else dt.timedelta()
    return _cookie(session_cookie_name(connection, settings), token, "/", life, over_https(connection, settings))


def visit_cookie(connection: Connection, settings: Settings, lote: UUID, token: str) -> Cookie:
    return _cookie(VISIT_COOKIE, token, shared_path(lote), VISIT_LIFE, over_https(connection, settings))


def _cookie(name: str, value: str, path: str, life: dt.timedelta, secure: bool) -> Cookie:
    # Lax rather than Strict: people come by links in Telegram and in the ERP.
    seconds = int(life.total_seconds())
    return Cookie(name, path, value, max_age=seconds, secure=secure, httponly=True, samesite="lax")


def csrf_for(session_token: str) -> str:
    return digest(f"csrf {session_token}")


async def check_csrf(request: Request[Any, Any, Any], session_token: str) -> None:
    """The token comes in a header, or in a small plain form. No other body is read to look for it."""
    sent = request.headers.get(CSRF_HEADER, "")
    is_form = request.content_type[0] == "application/x-www-form-urlencoded"
    if not sent and is_form and 0 < (request.content_length or 0) <= MAX_FORM_BYTES:
        sent = parse_qs((await request.body()).decode("latin-1")).get(CSRF_FIELD, [""])[0]
    if not compare_digest(sent.encode(), csrf_for(session_token).encode()):
        raise Refusal(Codigo.SEM_PERMISSAO, "A página está desatualizada. Recarregue-a e tente de novo.")


def check_same_origin(connection: Connection, settings: Settings) -> None:
    """Protects signing in, which has no session to tie a token to. A client that is no browser sends neither header."""
    headers = connection.headers
    if site := headers.get("sec-fetch-site"):
        own = site in ("same-origin", "none")
    elif origin := headers.get("origin"):
        own = origin.partition("://")[2] in {headers.get("host"), urlsplit(settings.public_url).netloc} - {""}
    else:
        own = True
    if not own:
        raise Refusal(Codigo.SEM_PERMISSAO, "Este pedido veio de outro site. Abra a página de entrada e tente de novo.")
