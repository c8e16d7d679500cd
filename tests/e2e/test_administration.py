"""An administrator's work, over HTTP, down to the rows."""

import datetime as dt

import pytest

from tests.support.access import WHY, at_once, empty_lote, key_client, new_key
from tests.support.saving import workbook

HEADER = ["Filial", "Data", "Nota", "CNPJ/CPF", "Cliente", "Cód. Vendedor", "Cód. Produto", "Quantidade", "Valor Total"]


@pytest.fixture(scope="module")
def system(module_system):
    return module_system


@pytest.fixture(scope="module")
def admin(system):
    return key_client(system, "admin", name="chefe")


def send_sales(system, filial, notas, valor=10):
    rows = [[filial, dt.date(2025, 9, 1), nota, None, None, None, 1, 5, valor] for nota in notas]
    [item] = system.load({"Relatório 18.xlsx": workbook({"Vendas": [HEADER, *rows]})})
    return item


def stored(system, filial):
    query = "SELECT count(*), sum(valor_total) FROM bi_movimento WHERE filial = %s"
    return system.sql(query, [filial])[0]


def act(admin, item, action, **body):
    return admin.post(f"/admin/processamentos/{item['id']}/{action}", json=WHY | body)


def ended(system, item):
    [item] = system.wait(item["lote"])["itens"]
    return item


def audited(admin, alvo):
    trail = admin.get("/admin/auditoria", params={"size": 200}).json()["itens"]
    return [(each["autor"], each["acao"]) for each in reversed(trail) if each["alvo"].partition(",")[0] == alvo]


@pytest.mark.parametrize(
    ("filial", "remover", "rows", "acao"),
    [("COM", True, (2, 40), "confirmar_com_remocao"), ("SEM", False, (30, 320), "confirmar_sem_remocao")],
)
def test_the_guard_waits_for_an_administrators_choice(system, admin, filial, remover, rows, acao):
    send_sales(system, filial, range(1, 31))
    stopped = send_sales(system, filial, [1, 2], valor=20)
    assert (stopped["erroCodigo"], stored(system, filial)) == ("remocao_em_massa", (30, 300))

    replies = at_once(lambda _: act(admin, stopped, "confirmar", remover=remover).status_code, 3)
    assert sorted(replies) == [202, 409, 409]
    assert (ended(system, stopped)["status"], stored(system, filial)) == ("SUCESSO", rows)
    assert audited(admin, f"processamento {stopped['id']}") == [("chefe", acao)]
    copies = "SELECT DISTINCT atualizado_por, justificativa FROM bi_movimento_audit WHERE filial = %s"
    assert system.sql(copies, [filial]) == [("chefe", WHY["justificativa"])]


def test_the_choice_holds_for_one_run(system, admin):
    send_sales(system, "UMA", range(1, 31))
    stopped = send_sales(system, "UMA", [1])
    act(admin, stopped, "confirmar", remover=True)
    ended(system, stopped)
    assert act(admin, stopped, "desfazer").status_code == 200
    assert act(admin, stopped, "reaplicar").status_code == 202
    assert (ended(system, stopped)["erroCodigo"], stored(system, "UMA")) == ("remocao_em_massa", (30, 300))


def test_only_what_the_guard_stopped_is_confirmed(system, admin):
    bad = send_sales(system, "RUIM", [1], valor="muito")
    assert act(admin, bad, "confirmar", remover=True).status_code == 409
    assert audited(admin, f"processamento {bad['id']}") == []


def test_undo_restores_the_rows_and_reapply_makes_an_upload_the_newest(system, admin):
    rows = "SELECT id, nota, valor_total FROM bi_movimento WHERE filial = 'VOLTA' ORDER BY nota"
    right = send_sales(system, "VOLTA", [1, 2, 3])
    before = system.sql(rows)
    wrong = send_sales(system, "VOLTA", [2, 3, 4], valor=99)

    blocked = act(admin, right, "desfazer")
    assert (blocked.status_code, str(wrong["id"]) in blocked.json()["detail"]) == (409, True)
    undone = act(admin, wrong, "desfazer").json()
    assert (undone["status"], bool(undone["desfeitoEm"]), system.sql(rows)) == ("IGNORADO", True, before)

    for item, total in ((wrong, 297), (right, 30)):
        assert act(admin, item, "reaplicar").status_code == 202
        assert (ended(system, item)["status"], stored(system, "VOLTA")) == ("SUCESSO", (3, total))
    assert audited(admin, f"processamento {wrong['id']}") == [("chefe", "desfazer"), ("chefe", "reaplicar")]


@pytest.mark.parametrize("action", ["confirmar", "desfazer", "reaplicar"])
def test_an_unknown_upload_is_not_found(admin, action):
    assert act(admin, {"id": 999999}, action, remover=True).status_code == 404


def test_no_change_goes_without_a_justification(system, admin):
    item, lote, key = send_sales(system, "JUST", [1]), empty_lote(system), new_key(system, "envio")
    changes = [
        *(
            ("POST", f"processamentos/{item['id']}/{each}", {"remover": True})
            for each in ("confirmar", "desfazer", "reaplicar")
        ),
        ("PUT", "mapeamentos/TRR", {"revisao": 0, "colunas": {"uf": ["Estado"]}}),
        ("DELETE", "mapeamentos/TRR", {}),
        ("POST", "mapeamentos/TRR/restaurar", {"de": 1}),
        ("POST", "mapeamentos/importar", {"arquivo": admin.get("/admin/mapeamentos/exportar").json()}),
        ("POST", "chaves", {"nome": "erp", "escopos": ["envio"]}),
        ("DELETE", f"chaves/{key.id}", {}),
        ("POST", "links", {"lote": lote}),
        ("DELETE", "links/1", {}),
    ]
    before = admin.get("/admin/auditoria").json()
    for method, path, body in changes:
        for lacking in ({}, {"justificativa": "  "}, {"justificativa": None}):
            response = admin.request(method, f"/admin/{path}", json=body | lacking)
            assert (response.status_code, "justificativa" in response.json()["detail"]) == (400, True), (path, lacking)
    assert admin.get("/admin/auditoria").json() == before


def test_a_change_that_cannot_be_audited_does_not_happen(system, admin):
    system.sql("ALTER TABLE xls_auditoria ADD CONSTRAINT falha CHECK (justificativa <> 'Sem rastro.')")
    item, why = send_sales(system, "RASTRO", [1]), {"justificativa": "Sem rastro."}
    replies = [
        act(admin, item, "reaplicar", **why),
        act(admin, item, "desfazer", **why),
        admin.put("/admin/mapeamentos/POSTOS", json={"revisao": 0, "colunas": {"uf": ["Estado"]}, **why}),
        admin.post("/admin/chaves", json={"nome": "sem rastro", "escopos": ["admin"], **why}),
    ]
    assert [reply.status_code for reply in replies] == [500] * 4
    assert (ended(system, item), stored(system, "RASTRO")) == (item, (1, 10))
    assert admin.get("/admin/mapeamentos/POSTOS").json()["revisao"] == 0
    assert "sem rastro" not in admin.get("/admin/chaves").text


def test_unknown_headers_go_from_erro_through_a_mapping_to_sucesso(system, admin):
    rows = [["Ref.", "Consultor", "Objetivo (L)"], ["09/2025", "Equipe Sul", 1500]]
    [item] = system.load({"Metas.xlsx": workbook({"Plan1": rows})})
    assert item["erroCodigo"] == "colunas_ausentes"

    colunas = {"periodo": ["Ref."], "vendedor": ["Consultor"], "valor": ["Objetivo (L)"]}
    saved = admin.put("/admin/mapeamentos/META", json={"revisao": 0, "colunas": colunas, **WHY})
    assert (saved.status_code, saved.json()["revisao"]) == (200, 1)
    admin.post(f"/api/comercial/processamentos/{item['id']}/reprocessar")
    assert ended(system, item)["status"] == "SUCESSO"
    assert system.sql("SELECT vendedor, valor FROM bi_meta") == [("EQUIPE SUL", 1500)]
    assert "revisão 1" in admin.get(f"/api/comercial/processamentos/{item['id']}/logs").text


def test_a_header_can_be_taken_from_an_optional_column(system, admin):
    header = ["Filial", "Data", "Nota", "CNPJ", "Fornecedor", "Cód. Produto", "Quantidade", "Valor Total", "Frete"]
    row = [1, dt.date(2025, 9, 1), 7, "11.222.333/0001-81", "Refinaria", 1, 5, 10, 3]
    system.load({"a.xlsx": workbook({"Compras": [header, row]})})
    admin.put("/admin/mapeamentos/COMPRAS", json={"revisao": 0, "colunas": {"valor_unitario": ["Frete"]}, **WHY})
    system.load({"b.xlsx": workbook({"Compras": [header, [*row[:-1], 2]]})})
    assert system.sql("SELECT valor_unitario, frete FROM bi_compra") == [(2, 3)]


def test_of_several_saves_of_one_revision_one_wins(admin):
    def save(n):
        return admin.put("/admin/mapeamentos/MARGEM_DIA", json={"revisao": 0, "colunas": {"nota": [f"Doc {n}"]}, **WHY})

    replies = at_once(save, 5)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 4
    assert [reply.json() for reply in replies if reply.is_success] == [
        admin.get("/admin/mapeamentos/MARGEM_DIA").json()
    ]
    assert audited(admin, "mapeamento MARGEM_DIA") == [("chefe", "salvar_mapeamento")]


def test_a_mapping_is_deleted_restored_exported_and_imported(admin):
    path, colunas = "/admin/mapeamentos/COTA_PETROBRAS", {"polo": ["Base"]}
    admin.put(path, json={"revisao": 0, "colunas": colunas, **WHY})
    file = admin.get("/admin/mapeamentos/exportar").text
    admin.request("DELETE", path, json={"revisao": 1, **WHY})
    admin.post(f"{path}/restaurar", json={"de": 1, "revisao": 2, **WHY})
    admin.request("DELETE", path, json=WHY)

    def imported(text):
        return admin.post("/admin/mapeamentos/importar", json={"arquivo": text, **WHY}).json()

    assert imported(file[:-1])["codigo"] == "arquivo_malformado"
    assert imported(file.replace('"polo"', '"polu"'))["codigo"] == "requisicao_invalida"
    assert [each["tipo"] for each in imported(file)["itens"]] == ["COTA_PETROBRAS"]
    history = [(each["revisao"], each["colunas"]) for each in admin.get(f"{path}/revisoes").json()["itens"]]
    assert history == [(5, colunas), (4, {}), (3, colunas), (2, {}), (1, colunas)]


def test_the_trail_is_paged_and_has_the_downloads_of_originals(system, admin):
    item = send_sales(system, "BAIXA", [1])
    key_client(system, "leitura", name="auditor").get(f"/api/comercial/processamentos/{item['id']}/arquivo")
    first, second = (admin.get("/admin/auditoria", params={"page": page, "size": 1}).json() for page in (0, 1))
    assert [each["acao"] for each in first["itens"] + second["itens"]] == ["baixar_original", "criar_chave"]
    assert audited(admin, f"processamento {item['id']}") == [("auditor", "baixar_original")]
    assert [(first["total"],)] == system.sql("SELECT count(*) FROM xls_auditoria")
