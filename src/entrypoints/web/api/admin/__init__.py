"""`/admin/**`: only for administrators, and every change justified."""

from dishka.integrations.litestar import DishkaRouter

from domain.access import Escopo
from entrypoints.web import security
from entrypoints.web.api.admin import credentials, mappings, processamentos, trail

ROUTES = [
    DishkaRouter(
        "/admin",
        route_handlers=[*processamentos.HANDLERS, *mappings.HANDLERS, *credentials.HANDLERS, *trail.HANDLERS],
        opt=security.allow(Escopo.ADMIN),
        tags=["Administração"],
        request_max_body_size=2**20,
    )
]
