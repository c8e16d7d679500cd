"""Every route of the real application, with every kind of credential."""

import re
from contextlib import contextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy

import pytest
from dishka.integrations.litestar import setup_dishka
from litestar import Litestar, get
from litestar.testing import TestClient

from entrypoints.container import build_async
from entrypoints.settings import Settings
from entrypoints.web import errors, security
from entrypoints.web.app import create_app
from tests.e2e import routes
from tests.support.access import WHY, empty_lote, key_client, new_key, visitor

EXPECTED = routes.everything()
SCOPES = ("envio", "leitura", "admin")


class Walker:
    def __init__(self, system):
        self.system = system
        self.http = visitor(system, cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
        self.closed_url = system.add_api(LEITURA_ANONIMA="false").url
        self.lote = empty_lote(system)
        self.keys = {scope: new_key(system, scope).chave for scope in SCOPES}
        admin = key_client(system, "admin")
        self.link = admin.post("/admin/links", json={"lote": self.lote, **WHY}).json()["token"]
        self.sessions = {}
        self.revoked = new_key(system, "admin")
        self.expired = {url: self.session(url, self.keys["admin"]) for url in (system.url, self.closed_url)}
        system.sql("UPDATE xls_sessao SET expira_em = now()")
        admin.request("DELETE", f"/admin/chaves/{self.revoked.id}", json=WHY).raise_for_status()
        app = create_app(build_async(Settings.from_env(system.env)))
        self.paths = {
            f"{method} {route.path_format}": route.path
            for route in app.routes
            for method in route.methods - {"OPTIONS"}
        }

    def session(self, url, key):
        cookie = self.http.post(f"{url}/entrar", data={"chave": key}).headers["set-cookie"].partition(";")[0]
        csrf = self.http.get(f"{url}/api/sessao", headers={"Cookie": cookie}).json()["csrf"]
        return {"Cookie": cookie, "X-CSRF-Token": csrf}

    def credentials(self, url):
        """Each one's name, what it stands for, and how it is sent."""
        yield "none", set(), {}
        yield "revoked key", set(), {"headers": {"X-Api-Key": self.revoked.chave}}
        yield "expired session", set(), {"headers": self.expired[url]}
        yield "share link as a key", set(), {"headers": {"X-Api-Key": self.link}}
        yield "share link", {"link"}, {"params": {"token": self.link}}
        yield "environment token", {"envio", "leitura"}, {"headers": {"X-Api-Key": self.system.token}}
        for scope, key in self.keys.items():
            yield f"{scope} key", {scope}, {"headers": {"Authorization": f"Bearer {key}"}}
            if (url, scope) not in self.sessions:
                self.sessions[url, scope] = self.session(url, key)
            yield f"{scope} session", {scope}, {"headers": self.sessions[url, scope]}

    def path(self, route):
        values = {"int": "999999", "uuid": self.lote}
        return re.sub(r"\{\w+:(\w+)\}", lambda found: values.get(found[1], "META"), self.paths[route])

    def check(self, url, route, everyone):
        expected, got, wanted = EXPECTED[route], {}, {}
        for name, holds, options in self.credentials(url):
            response = self.http.request(route.split()[0], url + self.path(route), **options)
            got[name] = verdict(response, expected)
            if expected.who & (holds | everyone):
                wanted[name] = "in"
            elif expected.who == {"link"}:
                wanted[name] = "dead link"
            else:
                wanted[name] = 403 if holds - {"link"} else "sign in" if expected.page else 401
        if route == "POST /sair":
            self.sessions.clear()
        assert got == wanted


def verdict(response, expected):
    if response.headers.get("location", "").startswith("/entrar?voltar="):
        return "sign in"
    if expected.who == {"link"} and response.status_code == 404 and "link expirou" in response.text:
        return "dead link"
    refused = response.status_code in (401, 403, 500) and response.status_code != expected.answers
    return response.status_code if refused else "in"


@pytest.fixture(scope="module")
def walker(new_system):
    with new_system(workers=0) as system:
        yield Walker(system)


def test_every_route_has_an_expectation(walker):
    assert walker.paths.keys() == EXPECTED.keys()


@pytest.mark.parametrize("route", EXPECTED)
def test_who_gets_in(walker, route):
    walker.check(walker.system.url, route, {"anyone", "anonymous"})


@pytest.mark.parametrize("route", [route for route, each in EXPECTED.items() if each.who & {"anyone", "anonymous"}])
def test_who_gets_in_without_anonymous_reading(walker, route):
    walker.check(walker.closed_url, route, {"anyone"})


def test_a_session_changes_nothing_without_its_own_csrf_token(walker):
    url, key = walker.system.url, walker.keys["admin"]
    own, other = walker.session(url, key), walker.session(url, key)
    changes = [route for route in EXPECTED if route.split()[0] not in ("GET", "HEAD") and route != "POST /entrar"]
    for headers in ({"Cookie": own["Cookie"]}, other | {"Cookie": own["Cookie"]}):
        replies = {
            route: walker.http.request(route.split()[0], walker.path(route), headers=headers) for route in changes
        }
        assert {route: reply.status_code for route, reply in replies.items()} == dict.fromkeys(changes, 403)


@contextmanager
def serving(walker, path, rule=None):
    """One more route, behind the same guard."""

    @get(path, opt=rule)
    async def added() -> str:
        return "dentro"

    app = Litestar(
        [added], plugins=[security.Security()], exception_handlers={Exception: errors.reply}, logging_config=None
    )
    with TestClient(app) as client:
        setup_dishka(container := build_async(Settings.from_env(walker.system.env)), app)
        yield client
        client.blocking_portal.call(container.close)


def test_a_route_that_declares_no_rule_is_closed_even_to_an_administrator(walker):
    with serving(walker, "/esquecida") as client:
        assert client.get("/esquecida", headers={"X-Api-Key": walker.keys["admin"]}).status_code == 403


def test_a_page_leads_to_signing_in_and_back_to_the_same_address(walker):
    here = "/relat%C3%B3rio?q=a%26b+c&page=2"
    with serving(walker, "/relatório", security.page(security.SIGNED_IN)) as client:
        entrar = client.get(here, follow_redirects=False).next_request.url
    back = walker.http.post(entrar.path, data={"chave": walker.keys["envio"], **entrar.params})
    assert back.headers["location"] == here


def test_a_link_opens_what_is_under_its_own_lote(walker):
    exchange = walker.system.client.post("/api/exchange", json={"lote": walker.lote}).json()
    visit = {"Cookie": walker.http.get(exchange["urlAbrir"]).headers["set-cookie"].partition(";")[0]}
    with serving(walker, "/compartilhado/{lote:uuid}/mais", security.SHARED) as client:
        for lote, status in ((walker.lote, 200), (empty_lote(walker.system), 404)):
            for way in ({"params": {"token": walker.link}}, {"headers": visit}):
                assert client.get(f"/compartilhado/{lote}/mais", **way).status_code == status
