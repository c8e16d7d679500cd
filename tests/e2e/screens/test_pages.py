"""Empty and failing pages, hostile text, the administrator's lists, and signing in."""

from playwright.sync_api import expect

from tests.e2e.screens.steps import drop, follow, inspect, justify, press, row, sales, see
from tests.support.firebase import Firebase

HOSTILE = """"'><img src=x onerror=alert(1)>{{7*7}}""" + "W" * 80
EMAIL = "vendas@example.com"


def test_with_nothing_stored_each_page_says_what_to_do(start_system, visit):
    system = start_system(workers=0)
    page = visit(system.url)
    page.goto("/painel")
    page.get_by_label("Chave de acesso").fill("errada")
    press(page, "Entrar com a chave")
    see(page, "Chave desconhecida")
    inspect(page)
    page.get_by_label("Chave de acesso").fill(system.token)
    press(page, "Entrar com a chave")
    see(page, "Ainda não há vendas")
    for address, status, text in (
        ("/", 200, "Nenhuma planilha ainda"),
        ("/cobertura", 200, "Ainda não há o que mostrar"),
        ("/admin", 403, "Você não tem acesso"),
        ("/painel?mes=2025-13", 400, "Este endereço não está certo"),
        ("/api/comercial/processamentos/1/arquivo", 404, "Processamento não encontrado"),
        ("/nada", 404, "Não encontramos esta página"),
    ):
        assert page.goto(address).status == status
        see(page, text)
    page.goto("/enviar")
    inspect(page)
    press(page, "Sair")
    page.wait_for_url("/entrar")


def test_file_names_headers_and_cells_stay_text(page, module_system):
    def shows_it_as_text():
        see(page, HOSTILE[:40])
        assert page.locator("main img").count() == 0

    drop(page, {f"{HOSTILE}.xlsx": b"not a workbook"})
    shows_it_as_text()
    drop(page, {f"Relatório {HOSTILE}.xlsx": sales(1, [1], valor=HOSTILE)})
    shows_it_as_text()
    inspect(page)
    uploads = [
        module_system.load({f"Relatório {HOSTILE}.xlsx": sales(1, [1], **where)})[0]
        for where in ({"valor": HOSTILE}, {"total": HOSTILE}, {"cliente": HOSTILE})
    ]
    bad_cell, bad_header, stored = (upload["id"] for upload in uploads)
    for address in (
        "/processamentos",
        f"/processamentos/{bad_cell}",
        f"/processamentos/{stored}?tabela=bi_cliente",
        f"/lotes/{uploads[0]['lote']}",
        f"/admin/colunas/RELATORIO18?processamento={bad_header}",
    ):
        page.goto(address)
        shows_it_as_text()
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address


def test_a_key_is_shown_once_and_revoked(page, module_system):
    page.goto("/admin?aba=chaves")
    press(page, "Nova chave")
    page.get_by_label("Nome").fill("ERP")
    page.get_by_role("dialog").get_by_label("Justificativa").fill("Integração.")
    press(page, "Criar chave")
    see(page, "Escolha ao menos um")
    page.get_by_role("checkbox", name="Envio").check()
    press(page, "Criar chave")
    expect(page.get_by_label("Copie agora")).to_be_visible()
    key = {"X-Api-Key": page.get_by_label("Copie agora").input_value()}
    assert module_system.anonymous.get("/api/sessao", headers=key).json()["escopos"] == ["envio"]
    page.keyboard.press("Escape")
    justify(page, "Revogar", within=row(page, "ERP"))
    see(page, "Revogada")
    inspect(page)
    assert module_system.anonymous.get("/api/sessao", headers=key).status_code == 401
    follow(page, "Armazenamento")
    see(page, "Tudo em ordem")


def test_a_mapping_outlives_a_lost_connection_and_is_deleted_restored_and_imported(page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error() }")
    page.goto("/admin/colunas/META")
    page.get_by_label("Meta: cabeçalhos").fill("Objetivo")
    see(page, "não deixa guardar o rascunho")
    page.get_by_label("Justificativa").fill("Novo nome.")
    page.evaluate("() => { const real = fetch; fetch = () => { fetch = real; return Promise.reject() } }")
    press(page, "Salvar")
    see(page, "Sem conexão")
    press(page, "Salvar")
    see(page, "Revisão 1")
    exported = tmp_path / "mapeamentos.json"
    exported.write_bytes(page.request.get("/admin/mapeamentos/exportar").body())
    justify(page, "Voltar ao padrão")
    see(page, "Revisão 2")
    justify(page, "Restaurar")
    expect(page.get_by_label("Meta: cabeçalhos")).to_have_value("Objetivo")
    justify(page, "Voltar ao padrão")
    see(page, "Revisão 4")
    follow(page, "Mapeamentos")
    page.get_by_label("Arquivo exportado").set_input_files(exported)
    justify(page, "Importar")
    expect(row(page, "Personalizados")).to_contain_text("Metas")


def test_signing_in_by_e_mail_goes_through_firebase(start_system, visit):
    with Firebase() as firebase:
        page = visit(start_system(workers=0, AUTH_LEITORES=EMAIL, **firebase.variables).url)

        def answer(route):
            """In place of Firebase's REST API: the request never leaves the browser."""
            if route.request.post_data_json.get("password") == "errada":
                route.fulfill(status=400, json={"error": {"message": "INVALID_LOGIN_CREDENTIALS"}})
            else:
                route.fulfill(json={"idToken": firebase.token(EMAIL), "users": [{"emailVerified": True}]})

        page.route("**/v1/accounts:*", answer)
        page.goto("/cobertura")
        page.get_by_label("E-mail").fill(EMAIL)
        for password, outcome in (("errada", "E-mail ou senha incorretos"), ("certa", "Ainda não há o que mostrar")):
            page.get_by_label("Senha").fill(password)
            press(page, "Entrar")
            see(page, outcome)
        expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Planilhas", "Cobertura", "Painel"])


def test_a_page_that_cannot_refresh_says_so_and_keeps_what_it_shows(start_system, visit):
    system = start_system(workers=0, LEITURA_ANONIMA="false")
    system.upload({"Relatório 18 parado.xlsx": sales(1, [1])}).raise_for_status()
    page = visit(system.url)
    page.goto("/entrar")
    page.get_by_label("Chave de acesso").fill(system.token)
    press(page, "Entrar com a chave")
    see(page, "Relatório 18 parado.xlsx")

    page.route("/processamentos*", lambda poll: poll.fulfill(status=429, body='<p id="live">Do proxy</p>'))
    expect(page.locator("#toast")).to_contain_text("pode estar desatualizado")
    see(page, "Relatório 18 parado.xlsx")
    page.unroute("/processamentos*")
    expect(page.locator("#toast")).to_be_empty()

    page.context.clear_cookies()
    page.wait_for_url(lambda url: "/entrar?" in url)


def test_going_back_from_a_search_made_after_the_skip_link_shows_what_the_address_names(page):
    page.goto("/enviar")
    page.goto("/processamentos")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.get_by_role("searchbox").fill("meta")
    page.wait_for_url(lambda url: "busca=meta" in url)
    page.go_back()
    page.wait_for_url("/enviar", timeout=5000)
    expect(page.get_by_role("searchbox")).to_have_count(0)
