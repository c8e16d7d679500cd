"""Who may call which route. A route declares its rule in `opt`; one that declares none is closed to everyone."""

from litestar.config.app import AppConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.plugins import InitPlugin, ReceiveRoutePlugin
from litestar.routes import BaseRoute, HTTPRoute

from entrypoints.web.security.browser import local_path, share_url
from entrypoints.web.security.guard import SignInFirst, caller, csrf_token, guard, log_download, to_sign_in
from entrypoints.web.security.headers import CONTENT_SECURITY_POLICY, add_headers
from entrypoints.web.security.rules import OPEN, SHARED, SIGNED_IN, STATUS, Anonymous, allow, is_page, page, rule_of

__all__ = [
    "CONTENT_SECURITY_POLICY",
    "OPEN",
    "SHARED",
    "SIGNED_IN",
    "STATUS",
    "Security",
    "allow",
    "caller",
    "csrf_token",
    "is_page",
    "local_path",
    "log_download",
    "page",
    "share_url",
]


_SCHEMES = {
    "Bearer": SecurityScheme("http", scheme="bearer"),
    "ApiKey": SecurityScheme("apiKey", name="X-Api-Key", security_scheme_in="header"),
}


class Security(InitPlugin, ReceiveRoutePlugin):
    def on_app_init(self, app_config: AppConfig) -> AppConfig:
        app_config.guards.append(guard)
        app_config.before_send.append(add_headers)
        app_config.exception_handlers[SignInFirst] = to_sign_in
        if app_config.openapi_config:
            app_config.openapi_config.components = Components(security_schemes={**_SCHEMES})
        return app_config

    def receive_route(self, route: BaseRoute) -> None:
        """Says in the OpenAPI document what each rule asks for."""
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if (rule := rule_of(handler)) and rule.anonymous is not Anonymous.ALWAYS:
                keys = [{scheme: [escopo.value]} for scheme in _SCHEMES for escopo in rule.escopos]
                handler.security = [*keys, {}] if rule.anonymous is Anonymous.IF_ENABLED else keys
