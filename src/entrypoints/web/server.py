"""The HTTP server."""

from socket import socket

import uvicorn
from litestar import Litestar

from entrypoints.web.request_log import logged

GRACE_S = 20
"""How long requests under way may take to finish after `SIGTERM`."""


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
