"""The headers that every reply gets, and CORS for the read API."""

from litestar.connection import ASGIConnection
from litestar.datastructures import MutableScopeHeaders
from litestar.types import Message, Scope

from entrypoints.settings import Settings
from entrypoints.web.security.browser import Connection, over_https, resolve

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self';"
    " frame-ancestors 'none'"
)
_DEFAULTS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cache-Control": "no-store",
    # Never a path or a query, where a link's token is. `no-referrer` would also blank the Origin of our own forms.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# With no Allow-Credentials, a browser lets no other site read what a cookie fetched.
_CORS = {
    "Access-Control-Allow-Methods": "GET",
    "Access-Control-Allow-Headers": "Authorization, X-Api-Key",
    "Access-Control-Expose-Headers": "Content-Disposition",
    "Access-Control-Max-Age": "600",
}


def allows_cors(path: str) -> bool:
    return path.startswith("/api/bi/")


async def add_headers(message: Message, scope: Scope) -> None:
    """A header that the route has set stands."""
    if message["type"] != "http.response.start":
        return
    connection: Connection = ASGIConnection(scope)
    settings = await resolve(connection, Settings)
    added = dict(_DEFAULTS)
    if over_https(connection, settings):
        added["Strict-Transport-Security"] = "max-age=31536000"
    if allows_cors(scope["path"]):
        added["Vary"] = "Origin"
        if (origin := connection.headers.get("origin", "")) in settings.cors_origens:
            added |= _CORS | {"Access-Control-Allow-Origin": origin}
    headers = MutableScopeHeaders.from_message(message)
    for name, value in added.items():
        headers.setdefault(name, value)
