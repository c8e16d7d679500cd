"""The screens. They only read: every change that they offer is a call from the browser to the API's own routes."""

from pathlib import Path

from dishka.integrations.litestar import DishkaRouter
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router

from entrypoints.web import security
from entrypoints.web.screens import admin, figures, lotes, send, uploads

_HERE = Path(__file__).parent
_FOR_EVER = CacheControlHeader(max_age=365 * 24 * 3600, immutable=True)

ROUTES = [
    DishkaRouter(
        "/",
        route_handlers=[handler for module in (uploads, lotes, send, figures, admin) for handler in module.HANDLERS],
        include_in_schema=False,
    ),
    create_static_files_router("/static", [_HERE / "static"], opt=dict(security.OPEN), name="static"),
    # Each library's folder is named after its version.
    create_static_files_router(
        "/vendor", [_HERE / "vendor"], opt=dict(security.OPEN), name="vendor", cache_control=_FOR_EVER
    ),
]
