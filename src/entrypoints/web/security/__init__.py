"""Who may call which route. A route declares its rule in `opt`; one that declares none is closed to everyone."""

from litestar.config.app import AppConfig
from litestar.plugins import InitPlugin

from entrypoints.web.security.browser import local_path, share_url
from entrypoints.web.security.guard import SignInFirst, caller, csrf_token, guard, log_download, to_sign_in
from entrypoints.web.security.headers import CONTENT_SECURITY_POLICY, add_headers
from entrypoints.web.security.rules import OPEN, SHARED, SIGNED_IN, STATUS, allow, is_page, page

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


class Security(InitPlugin):
    def on_app_init(self, app_config: AppConfig) -> AppConfig:
        app_config.guards.append(guard)
        app_config.before_send.append(add_headers)
        app_config.exception_handlers[SignInFirst] = to_sign_in
        return app_config
