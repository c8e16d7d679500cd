"""The web application: every route, and what surrounds them all."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from dishka import AsyncContainer
from dishka.integrations.litestar import setup_dishka
from litestar import Litestar
from litestar.datastructures import State

from entrypoints.web import openapi, screens, security
from entrypoints.web.api import access, admin, bi, operation, status, templates, uploads
from entrypoints.web.parameters import refuse_nul
from entrypoints.web.screens import failures

ROUTES = [
    route
    for module in (uploads, status, operation, access, admin, bi, templates, screens, openapi)
    for route in module.ROUTES
]

THREADS = 64
"""They wait on the services rather than compute, so their number does not follow the machine's cores."""


def create_app(container: AsyncContainer) -> Litestar:
    @asynccontextmanager
    async def lifespan(_: Litestar) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        yield
        await container.close()

    app = Litestar(
        ROUTES,
        plugins=[security.Security(), openapi.Decimals()],
        guards=[refuse_nul],
        exception_handlers={Exception: failures.reply},
        openapi_config=openapi.config(),
        request_max_body_size=1024 * 1024,
        lifespan=[lifespan],
        state=State({"stopping": False}),
        logging_config=None,
    )
    openapi.document_errors(app)
    setup_dishka(container, app)
    return app
