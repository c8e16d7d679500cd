"""An error as a page, where a person asked for one."""

from typing import Any

from litestar import Response

from domain.errors import Refusal
from entrypoints.settings import Settings
from entrypoints.web import errors, security
from entrypoints.web.screens import sign_in
from entrypoints.web.screens.rendering import Visit, render
from entrypoints.web.security.guard import SIGN_IN_PAGE


def reply(request: Visit, error: Exception) -> Response[Any]:
    """The application's one exception handler. Programs get problem details."""
    for_program = errors.reply(request, error)
    # A link that a browser follows, such as a download or a mistyped address, may lead to any route.
    if not security.is_page(request.scope) and request.headers.get("sec-fetch-mode") != "navigate":
        return for_program
    problem = for_program.content
    if request.url.path.startswith(SIGN_IN_PAGE) and isinstance(error, Refusal):
        page = sign_in.form(request, request.app.state.dishka_container.get_sync(Settings), problem.detail)
    else:
        # What the API says of a malformed request points at its own manual.
        own_words = isinstance(error, Refusal) or problem.status >= 500
        page = render(request, "failure.html", status=problem.status, detail=problem.detail if own_words else "")
    page.status_code = problem.status
    page.headers = {**for_program.headers, **page.headers}
    return page
