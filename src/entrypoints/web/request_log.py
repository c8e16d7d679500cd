"""One log line for each request. It has the route's template and never the URL, which may carry a token."""

import logging
import time

from litestar.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

_IDS = {"lote": "lote", "id": "processamento", "processamento_id": "processamento"}


def logged(app: ASGIApp) -> ASGIApp:
    """Goes around the whole application, so that it sees what the guard and the router refuse too."""

    async def logging_app(scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def logging_send(message: Message) -> None:
            await send(message)
            route = scope.get("path_template", "")
            if message["type"] == "http.response.start" and not (
                route.startswith("/health") and message["status"] < 400
            ):
                about = "/lotes/" in route or "/processamentos/" in route
                ids = {
                    _IDS[name]: value for name, value in scope.get("path_params", {}).items() if about and name in _IDS
                }
                fields = {"method": scope.get("method"), "route": route, "status": message["status"]}
                log.info("request", extra=fields | ids | {"ms": round((time.monotonic() - started) * 1000)})

        await app(scope, receive, logging_send)

    return logging_app
