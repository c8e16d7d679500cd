"""The page on which people sign in. It is routed beside its `POST`, for a path belongs to one router."""

from dishka.integrations.litestar import FromDishka
from litestar import get

from entrypoints.settings import Settings
from entrypoints.web import security
from entrypoints.web.screens.rendering import Html, Visit, render
from entrypoints.web.security.guard import SIGN_IN_PAGE

FIREBASE = "https://identitytoolkit.googleapis.com"


@get(SIGN_IN_PAGE, opt=security.page(security.OPEN))
async def sign_in_page(request: Visit, settings: FromDishka[Settings]) -> Html:
    return form(request, settings)


def form(request: Visit, settings: Settings, refusal: str = "") -> Html:
    key = settings.firebase_api_key if settings.firebase_project_id else ""
    voltar = security.local_path(request.query_params.get("voltar", "/"))
    page = render(request, "sign_in.html", firebase=FIREBASE, firebase_key=key, voltar=voltar, refusal=refusal)
    if key:
        page.set_header("Content-Security-Policy", f"{security.CONTENT_SECURITY_POLICY}; connect-src 'self' {FIREBASE}")
    return page
