import datetime as dt
import uuid

import pytest

from tests.support.access import WHY, at_once, empty_lote, key_client, signed_in, visitor


@pytest.fixture(scope="module")
def system(new_system):
    with new_system(workers=0) as system:
        yield system


@pytest.fixture(scope="module")
def admin(system):
    return key_client(system, "admin", name="chefe")


def holder(system, key):
    return system.anonymous.get("/api/sessao", headers={"X-Api-Key": key})


def last_changes(admin, size):
    trail = admin.get("/admin/auditoria", params={"categoria": "alteracao", "size": size}).json()
    return [(each["autor"], each["acao"], each["justificativa"]) for each in trail["itens"]]


def left(link):
    return dt.datetime.fromisoformat(link["expiraEm"]) - dt.datetime.now(dt.UTC)


def test_a_key_is_rotated_from_the_command_line_with_no_downtime(system, admin):
    old = system.cli("keys", "create", "--name", "erp", "--scope", "envio", "leitura").stdout.removesuffix("\n")
    assert holder(system, old).json()["escopos"] == ["envio", "leitura"]
    new = admin.post("/admin/chaves", json={"nome": "erp", "escopos": ["envio"], **WHY}).json()

    ambiguous = system.cli("keys", "revoke", "erp")
    assert (ambiguous.returncode, "several keys" in ambiguous.stderr) == (1, True)
    listed = system.cli("keys", "list").stdout
    [old_id] = [line.split()[0] for line in listed.splitlines() if "envio,leitura" in line]
    assert system.cli("keys", "revoke", old_id, "--reason", "Rotação.").returncode == 0

    assert (holder(system, old).status_code, holder(system, new["chave"]).status_code) == (401, 200)
    assert old not in listed
    assert last_changes(admin, 2) == [
        ("linha de comando", "revogar_chave", "Rotação."),
        ("chefe", "criar_chave", WHY["justificativa"]),
    ]


def test_the_list_says_when_a_key_was_used_and_revoked(system, admin):
    def listed():
        key = admin.get("/admin/chaves").json()["itens"][0]
        return key["nome"], bool(key["usadaEm"]), bool(key["revogadaEm"])

    key = admin.post("/admin/chaves", json={"nome": "painel", "escopos": ["leitura"], **WHY}).json()
    assert listed() == ("painel", False, False)
    holder(system, key["chave"])
    assert [admin.request("DELETE", f"/admin/chaves/{key['id']}", json=WHY).status_code for _ in "12"] == [204, 404]
    assert listed() == ("painel", True, True)


def test_a_share_link_shows_its_lote_until_it_is_revoked_or_expires(system, admin):
    lote, other = empty_lote(system), empty_lote(system)
    revoked, expired = (admin.post("/admin/links", json={"lote": lote, "dias": 2, **WHY}).json() for _ in "12")
    assert dt.timedelta(hours=47) < left(revoked) <= dt.timedelta(days=2)
    assert [system.anonymous.get(link["url"]).status_code for link in (revoked, revoked, expired)] == [200] * 3
    assert system.anonymous.get(revoked["url"].replace(lote, other)).status_code == 404

    assert admin.request("DELETE", f"/admin/links/{revoked['id']}", json=WHY).status_code == 204
    system.sql("UPDATE xls_link SET expira_em = now() WHERE id = %s", [expired["id"]])
    assert [system.anonymous.get(link["url"]).status_code for link in (revoked, expired)] == [404, 404]
    assert [link["ativo"] for link in admin.get("/admin/links", params={"lote": lote}).json()["itens"]] == [False] * 2
    assert [acao for _, acao, _ in last_changes(admin, 2)] == ["revogar_link", "criar_link"]


def test_an_exchange_token_opened_several_times_at_once_works_once(system):
    lote = empty_lote(system)
    exchange = system.client.post("/api/exchange", json={"lote": lote}).json()
    assert dt.timedelta(minutes=4) < left(exchange) <= dt.timedelta(minutes=5)
    clients = [visitor(system) for _ in range(6)]
    replies = at_once(lambda n: clients[n].get(exchange["urlAbrir"]), 6)
    assert sorted(reply.status_code for reply in replies) == [303] + [404] * 5
    assert [reply.headers["location"] for reply in replies if reply.is_redirect] == [f"/compartilhado/{lote}"]


def test_only_the_browser_that_opened_an_exchange_token_can_reload_the_view(system):
    lote, browser = empty_lote(system), visitor(system, follow_redirects=True)
    exchange = system.client.post("/api/exchange", json={"lote": lote}).json()
    view = f"/compartilhado/{lote}"
    assert browser.get(view, params={"token": exchange["token"]}).status_code == 404
    assert [browser.get(url).status_code for url in (exchange["urlAbrir"], view, view)] == [200] * 3
    assert system.anonymous.get(view).status_code == 404
    assert browser.get("/api/sessao").status_code == 401


def test_a_token_serves_only_its_purpose_and_only_in_time(system, admin):
    lote, client = empty_lote(system), visitor(system)
    exchange = system.client.post("/api/exchange", json={"lote": lote}).json()
    share = admin.post("/admin/links", json={"lote": lote, **WHY}).json()
    for path, link in (("/entrar/link", exchange), ("/entrar/link", share), ("/abrir", share)):
        assert client.get(path, params={"token": link["token"]}).status_code == 404
    system.sql("UPDATE xls_link SET expira_em = expira_em - interval '5 minutes'")
    assert client.get(exchange["urlAbrir"]).status_code == 404


def test_a_link_needs_a_lote_and_a_sensible_life(system, admin):
    assert system.client.post("/api/exchange", json={"lote": str(uuid.uuid4())}).status_code == 404
    assert admin.post("/admin/links", json={"lote": str(uuid.uuid4()), **WHY}).status_code == 404
    assert admin.post("/admin/links", json={"lote": empty_lote(system), "dias": 91, **WHY}).status_code == 400


def test_no_secret_is_stored_or_logged(system, admin):
    lote = empty_lote(system)
    key = admin.post("/admin/chaves", json={"nome": "segredo", "escopos": ["envio"], **WHY}).json()["chave"]
    share = admin.post("/admin/links", json={"lote": lote, **WHY}).json()
    opened, unopened = (system.client.post("/api/exchange", json={"lote": lote}).json() for _ in "12")
    browser = signed_in(system, chave=key)
    browser.get(share["url"])
    browser.get(opened["urlAbrir"])
    secrets = [key, share["token"], opened["token"], unopened["token"], *browser.cookies.values()]

    tables = ("xls_chave", "xls_sessao", "xls_link", "xls_auditoria")
    kept = system.logs() + str([system.sql(f"SELECT t::text FROM {table} t") for table in tables])
    assert len(secrets) == 6
    assert lote in kept
    assert [secret for secret in secrets if secret in kept] == []
