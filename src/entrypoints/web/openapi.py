"""The OpenAPI document, and a page for it that loads nothing from other hosts."""

from dataclasses import dataclass
from decimal import Decimal
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

from litestar import Litestar, MediaType, Request, Router, get
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import OpenAPIRenderPlugin
from litestar.openapi.spec import OpenAPIMediaType, OpenAPIResponse, OpenAPIType, Operation, Reference, Schema
from litestar.plugins import OpenAPISchemaPlugin
from litestar.routes import HTTPRoute
from litestar.static_files import create_static_files_router
from litestar.typing import FieldDefinition

from entrypoints.web import security
from entrypoints.web.errors import PROBLEM_JSON, TITLES, ProblemDetails

_SWAGGER_UI = Path(str(distribution("swagger-ui-py").locate_file("swagger_ui/static")))

_PAGE = b"""<!doctype html>
<html lang="pt-BR">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>API do BI Comercial</title>
<link rel="icon" href="/docs/ui/favicon-32x32.png">
<link rel="stylesheet" href="/docs/ui/swagger-ui.css">
<main id="api"></main>
<script src="/docs/ui/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>
"""


@dataclass
class Documented(Operation):
    """An operation with the errors that any route may give, in place of the framework's own format."""

    def __post_init__(self) -> None:
        by_id = any(getattr(parameter, "param_in", "") == "path" for parameter in self.parameters or ())
        content = {PROBLEM_JSON: OpenAPIMediaType(Reference(f"#/components/schemas/{ProblemDetails.__name__}"))}
        errors = {
            str(status): OpenAPIResponse(TITLES[status], content=content)
            for status in (400, 401, 403, 404, 413, 503)
            if (status != 404 or by_id) and (status != 413 or self.request_body)
        }
        own = {status: reply for status, reply in (self.responses or {}).items() if status != "400"}
        self.responses = dict(sorted((errors | own).items()))


class Decimals(OpenAPISchemaPlugin):
    """They are sent as numbers, by `replies.Exact`."""

    def is_plugin_supported_field(self, field_definition: FieldDefinition) -> bool:
        return field_definition.annotation is Decimal

    def to_openapi_schema(self, field_definition: FieldDefinition, schema_creator: object) -> Schema:
        return Schema(type=OpenAPIType.NUMBER)


def document_errors(app: Litestar) -> None:
    """Makes `Documented` the default, which Litestar cannot take from the application."""
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if handler.operation_class is Operation:
                handler.operation_class = Documented


class _Page(OpenAPIRenderPlugin):
    def render(self, request: Request[Any, Any, Any], openapi_schema: dict[str, Any]) -> bytes:
        return _PAGE


@get("/openapi.json", opt=security.OPEN, include_in_schema=False)
async def document(request: Request[Any, Any, Any]) -> dict[str, Any]:
    schema: dict[str, Any] = request.app.openapi_schema.to_schema()
    return schema


@get("/docs/start.js", opt=security.OPEN, include_in_schema=False, media_type="text/javascript")
async def start() -> str:
    """A file of its own, for the content security policy allows no inline script."""
    return 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null});'


def config() -> OpenAPIConfig:
    return OpenAPIConfig(
        title="BI Comercial",
        version=version("bi-comercial-xls"),
        description="Recebe planilhas, confere cada célula e grava só o que mudou. Os erros seguem a RFC 9457.",
        openapi_router=Router("/docs", route_handlers=[], opt=security.OPEN, include_in_schema=False),
        render_plugins=[_Page(path="/", media_type=MediaType.HTML)],
    )


ROUTES = [document, start, create_static_files_router("/docs/ui", [_SWAGGER_UI], opt=dict(security.OPEN), name="docs")]
