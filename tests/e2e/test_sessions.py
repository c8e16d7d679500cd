"""Signing in, staying in, and what a browser is told."""

import datetime as dt
import socket
from contextlib import closing

import httpx
import pytest

from application.sessions import IssueSignInLink
from entrypoints.container import build
from entrypoints.settings import Settings
from tests.support.access import WHY, at_once, key_client, new_key, signed_in, visitor
from tests.support.firebase import Firebase

BI = "https://bi.example.com"


@pytest.fixture(scope="module")
def firebase():
    with Firebase() as server:
        yield server


@pytest.fixture(scope="module")
def system(new_system, firebase):
    people = {"AUTH_ADMINS": "chefe@example.com", "AUTH_OPERADORES": "@example.com", "AUTH_LEITORES": "@example.org"}
    with new_system(workers=0, CORS_ORIGENS=BI, **people, **firebase.variables) as system:
        yield system


def who(client):
    response = client.get("/api/sessao")
    return (response.json()["autor"], response.json()["escopos"]) if response.is_success else response.status_code


@pytest.mark.parametrize(
    ("email", "escopos"),
    [("Chefe@example.com", ["admin"]), ("vendas@example.com", ["envio", "leitura"]), ("a@example.org", ["leitura"])],
)
def test_firebase_gives_a_person_the_scopes_of_their_role(system, firebase, email, escopos):
    assert who(signed_in(system, idToken=firebase.token(email))) == (email.lower(), escopos)


def test_a_refused_sign_in_gives_no_cookie(system, firebase):
    chefe = "chefe@example.com"
    forms = [
        {"idToken": firebase.token(chefe, exp=1)},
        {"idToken": firebase.token(chefe, aud="outro")},
        {"idToken": firebase.token(chefe, algorithm="none")},
        {"idToken": firebase.token(chefe, email_verified=False)},
        {"chave": "bic_errada"},
        {"idToken": firebase.token("estranho@example.net")},
    ]
    client = visitor(system)
    assert [client.post("/entrar", data=form).status_code for form in forms] == [401] * 5 + [403]
    assert not client.cookies


def test_sign_ins_and_outs_are_in_the_access_log(system, firebase):
    signed_in(system, idToken=firebase.token("ana@example.com")).post("/sair")
    visitor(system).post("/entrar", data={"idToken": firebase.token("ana@example.net")})
    log = key_client(system, "admin").get("/admin/auditoria", params={"categoria": "acesso", "size": 3}).json()
    assert [(each["autor"], each["acao"], each["endereco"]) for each in log["itens"]] == [
        ("ana@example.net", "entrada_recusada", "127.0.0.1"),
        ("ana@example.com", "sair", "127.0.0.1"),
        ("ana@example.com", "entrar", "127.0.0.1"),
    ]


def test_the_one_time_link_signs_in_one_administrator(system):
    with closing(build(Settings.from_env(system.env))) as container:
        url = container.get(IssueSignInLink)(system.url)
    clients = [visitor(system) for _ in range(4)]
    assert sorted(at_once(lambda n: clients[n].get(url).status_code, 4)) == [303, 404, 404, 404]
    assert [who(client) for client in clients if client.cookies] == [("administrador local", ["admin"])]
    assert url.partition("token=")[2] not in system.logs()


def test_signing_out_ends_the_session_on_the_server(system):
    client = signed_in(system, chave=system.token)
    copy = visitor(system, cookies=dict(client.cookies))
    assert who(copy) == ("SISTEMA", ["envio", "leitura"])
    csrf = client.headers.pop("X-CSRF-Token")
    assert client.post("/sair", data={"csrf": csrf}).headers["location"] == "/entrar"
    assert (dict(client.cookies), who(copy)) == ({}, 401)


def test_a_session_lasts_twelve_hours_however_much_it_is_used(system):
    client = signed_in(system, chave=system.token)
    [(left,)] = system.sql("SELECT max(expira_em) - now() FROM xls_sessao")
    assert dt.timedelta(hours=11, minutes=55) < left <= dt.timedelta(hours=12)
    system.sql("UPDATE xls_sessao SET expira_em = expira_em - interval '11 hours'")
    assert who(client) != 401
    system.sql("UPDATE xls_sessao SET expira_em = expira_em - interval '1 hour'")
    assert who(client) == 401


def test_a_session_ends_with_its_key(system):
    key = new_key(system, "leitura", name="painel")
    client = signed_in(system, chave=f" {key.chave}\n")
    assert who(client) == ("painel", ["leitura"])
    key_client(system, "admin").request("DELETE", f"/admin/chaves/{key.id}", json=WHY)
    assert who(client) == 401


def test_a_session_follows_the_settings(system, firebase):
    forms = [
        {"chave": system.token},
        *({"idToken": firebase.token(each)} for each in ("a@example.org", "chefe@example.com")),
    ]
    clients = [signed_in(system, **form) for form in forms]
    changed = system.add_api(BI_COMERCIAL_XLS_API_TOKEN="um-token-novo-de-teste", AUTH_LEITORES="", AUTH_ADMINS="")
    for client in clients:
        # As a gateway would: the browser goes on asking for the same host.
        client.base_url, client.headers["Host"] = changed.url, system.url.removeprefix("http://")
        client.headers["Cookie"] = "=".join(*client.cookies.items())
    assert [who(client) for client in clients] == [401, 401, ("chefe@example.com", ["envio", "leitura"])]


def test_the_cookie_suits_plain_loopback_and_https(system):
    def cookie(**headers):
        response = visitor(system).post("/entrar", data={"chave": system.token}, headers=headers)
        pair, *flags = response.headers["set-cookie"].lower().split("; ")
        return pair.partition("=")[0], set(flags), "strict-transport-security" in response.headers

    flags = {"httponly", "samesite=lax", "path=/", "max-age=43200"}
    assert cookie() == (f"bi_sessao_{httpx.URL(system.url).port}", flags, False)
    assert cookie(**{"X-Forwarded-Proto": "https"}) == ("__host-bi_sessao", flags | {"secure"}, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://bi.example.com", "Host": "bi.example.com"}, 303),
        ({"Origin": BI}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_site_cannot_sign_a_browser_in(system, headers, status):
    assert visitor(system).post("/entrar", data={"chave": system.token}, headers=headers).status_code == status


def test_signing_in_leads_back_but_never_to_another_host(system):
    client = visitor(system)

    def lands(voltar):
        return client.post("/entrar", data={"chave": system.token, "voltar": voltar}).headers["location"]

    assert lands("/processamentos?status=ERRO&q=Relat%C3%B3rio") == "/processamentos?status=ERRO&q=Relat%C3%B3rio"
    elsewhere = ["https://example.net", "//example.net", "/\\example.net", "/\t/example.net", "/a\r\nb: c", "/€", ""]
    assert {lands(voltar) for voltar in elsewhere} == {"/"}


@pytest.mark.parametrize("kind", ["multipart/form-data; boundary=x", "application/x-www-form-urlencoded"])
@pytest.mark.parametrize(("with_session", "status"), [(False, b"401"), (True, b"403")])
def test_a_refusal_does_not_wait_for_the_body(system, kind, with_session, status):
    url = httpx.URL(system.url)
    cookie = "=".join(*signed_in(system, chave=system.token).cookies.items()) if with_session else ""
    head = f"Host: {url.host}:{url.port}\r\nCookie: {cookie}\r\nContent-Type: {kind}\r\nContent-Length: 40000000"
    with socket.create_connection((url.host, url.port), timeout=30) as connection:
        connection.sendall(f"POST /api/xls/processar HTTP/1.1\r\n{head}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_a_bad_key_does_not_fall_back_on_the_cookie(system):
    client = signed_in(system, chave=system.token)
    assert client.get("/api/sessao", headers={"X-Api-Key": "bic_revogada"}).status_code == 401


@pytest.mark.parametrize(
    ("path", "origin", "allowed"),
    [
        ("/api/bi/posto", BI, BI),
        ("/api/bi/posto", "https://bi.example.com.example.net", None),
        ("/api/comercial/processamentos", BI, None),
        ("/admin/chaves", BI, None),
    ],
)
def test_cors_is_for_the_read_api_and_the_listed_origins(system, path, origin, allowed):
    preflight = system.anonymous.options(path, headers={"Origin": origin, "Access-Control-Request-Method": "GET"})
    for response in (preflight, key_client(system, "admin").get(path, headers={"Origin": origin})):
        assert response.is_success
        assert response.headers.get("access-control-allow-origin") == allowed
        assert "access-control-allow-credentials" not in response.headers


def test_cors_takes_no_cookie(system):
    client = signed_in(system, chave=system.token)
    assert client.get("/api/bi/posto").status_code == 200
    assert client.get("/api/bi/posto", headers={"Origin": BI}).status_code == 401


@pytest.mark.parametrize("path", ["/health", "/admin/chaves", "/nao-existe"])
def test_every_reply_has_the_security_headers(system, path):
    headers = system.anonymous.get(path).headers
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(headers["content-security-policy"].split("; "))
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")
    assert headers["referrer-policy"] == "strict-origin"
