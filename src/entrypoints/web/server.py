"""The HTTP server."""

from socket import AF_INET, AF_INET6, create_server, socket

import uvicorn
from litestar import Litestar

from entrypoints.settings import BadSetting
from entrypoints.web.request_log import logged

GRACE_S = 20
"""How long requests under way may take to finish after `SIGTERM`."""


def check_address(host: str, port: int) -> None:
    try:
        create_server((host, port), family=AF_INET6 if ":" in host else AF_INET).close()
    except OSError as error:
        raise BadSetting(f"HOST and PORT name an address that cannot be listened on: {error.strerror}") from None


class Server(uvicorn.Server):
    def __init__(self, app: Litestar, host: str, port: int) -> None:
        self._state = app.state
        super().__init__(
            uvicorn.Config(
                logged(app),
                host=host,
                port=port,
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_graceful_shutdown=GRACE_S,
                # Longer than clients and proxies keep an idle connection, so that none is closed as it is reused.
                timeout_keep_alive=75,
            )
        )

    async def shutdown(self, sockets: list[socket] | None = None) -> None:
        """Tells the long polls to answer now, as it is about to wait for them."""
        self._state.stopping = True
        await super().shutdown(sockets)
