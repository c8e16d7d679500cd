"""What becomes of an upload, with a worker: status, duplicates, problems, reprocessing and the dry run."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor, wait

import openpyxl
import pytest

from tests.support.objects import objects_of
from tests.support.planilhas import HEADER, goals, workbook
from tests.support.waiting import eventually

API = "/api/comercial"


@pytest.fixture
def system(module_system):
    return module_system


def test_the_four_routes_agree_and_need_no_key(system):
    content = goals(100, "01/2026")
    [item] = system.load({"metas jan.xlsx": content})

    detail = system.anonymous.get(f"{API}/processamentos/{item['id']}").json()
    assert item == detail | {"duplicado": False}
    assert detail["checksumSha256"] == hashlib.sha256(content).hexdigest()
    assert (detail["status"], detail["registrosProcessados"], detail["linhasEfetivas"]) == ("SUCESSO", 1, 1)
    assert detail["tabelas"] == {"bi_meta": {"inseridas": 1, "atualizadas": 0, "removidas": 0}}
    assert detail["recebidoEm"].endswith("-03:00")
    for query in ("page=0&size=20&status=&tipo=", "status=SUCESSO&tipo=META", "busca=METAS%20JAN"):
        assert system.anonymous.get(f"{API}/processamentos?{query}").json()["itens"][0] == detail
    log = system.anonymous.get(f"{API}/processamentos/{item['id']}/logs")
    assert (log.headers["content-type"], "SUCESSO" in log.text) == ("text/plain; charset=utf-8", True)


def test_a_duplicate_counts_no_rows_and_names_what_replaced_it(system):
    [first] = system.load({"meta 1.xlsx": goals(1, "02/2026")})
    assert "substituidoPor" not in system.upload({"meta.xlsx": goals(1, "02/2026")}).json()["itens"][0]
    system.load({"meta 2.xlsx": goals(2, "02/2026")})
    [newest] = system.load({"meta 3.xlsx": goals(3, "02/2026")})
    system.load({"meta 4.xlsx": goals(4, "03/2026"), "meta 5.xlsx": goals("muito", "02/2026")})

    receipt = system.upload({"meta de novo.xlsx": goals(1, "02/2026")}).json()

    [item] = receipt["itens"]
    assert (item["id"], item["status"], item["substituidoPor"]) == (first["id"], "SUCESSO", newest["id"])
    lote = system.wait(receipt["lote"])
    [item] = lote["itens"]
    assert (lote["duplicados"], item["nomeArquivo"], item["lote"]) == (1, "meta de novo.xlsx", first["lote"])
    assert (item["registrosProcessados"], item["linhasEfetivas"], item["tabelas"]) == (0, 0, {})


def test_a_resent_erro_takes_the_new_name_and_tipo_and_keeps_its_place(system):
    content = goals(7, "04/2026")
    [failed] = system.load({"relatório.xlsx": content})
    assert (failed["status"], failed["erroCodigo"]) == ("ERRO", "colunas_ausentes")
    place = system.sql("SELECT ordem FROM xls_processamento WHERE id = %s", [failed["id"]])
    # Sending it again also brings back copies that were lost.
    system.sql("UPDATE xls_processamento SET arquivo_bytes = '', objeto_chave = NULL WHERE id = %s", [failed["id"]])

    [item] = system.load({"metas.xlsx": content})

    assert (item["id"], item["duplicado"], item["status"], item["erroCodigo"]) == (failed["id"], False, "SUCESSO", None)
    detail = system.anonymous.get(f"{API}/processamentos/{item['id']}").json()
    assert (detail["nomeArquivo"], detail["tipoArquivo"]) == ("metas.xlsx", "META")
    assert detail["lote"] != failed["lote"]
    assert system.sql("SELECT ordem FROM xls_processamento WHERE id = %s", [failed["id"]]) == place


def test_problems_come_as_json_and_as_a_workbook(system):
    rows = [["05/2026", f"Vendedor {n}", "1+1 litros"] for n in range(1, 1003)]
    [item] = system.load({"metas.xlsx": workbook([HEADER, *rows])})
    route = f"{API}/processamentos/{item['id']}/problemas"

    found = system.client.get(route).json()
    assert (found["total"], len(found["itens"])) == (1002, 1000)
    assert found["itens"][0].items() >= {"gravidade": "ERRO", "linha": 2, "celula": "C2", "valor": "1+1 litros"}.items()
    sheet = openpyxl.load_workbook(io.BytesIO(system.client.get(route, params={"formato": "xlsx"}).content)).active
    _, first, *_, last = sheet.values
    assert list(first) == list(found["itens"][0].values())
    assert "mais 2 problemas" in last[6]


def test_only_what_is_in_erro_is_reprocessed(system):
    good, bad = system.load({"meta a.xlsx": goals(1, "06/2026"), "meta b.xlsx": goals("pouco", "06/2026")})
    assert system.client.post(f"{API}/processamentos/{good['id']}/reprocessar").json()["codigo"] == "conflito"
    failed = system.anonymous.get(f"{API}/processamentos?status=ERRO").json()["total"]

    for route, moved in ((f"processamentos/{bad['id']}", 1), (f"lotes/{bad['lote']}", 1), ("processamentos", failed)):
        response = system.client.post(f"{API}/{route}/reprocessar")
        assert (response.status_code, response.json()) == (202, {"reenfileirados": moved})
        same, again = system.wait(bad["lote"])["itens"]
        assert (same, again["status"]) == (good, "ERRO")
        assert again["concluidoEm"] > bad["concluidoEm"]
        bad = again


def test_in_development_a_success_is_reprocessed_too(system):
    [item] = system.load({"meta.xlsx": goals(1, "07/2026")})
    dev = system.add_api(APP_ENV="dev")
    assert system.client.post(f"{dev.url}{API}/processamentos/{item['id']}/reprocessar").status_code == 202
    [again] = system.wait(item["lote"])["itens"]
    assert (again["status"], again["linhasEfetivas"]) == ("SUCESSO", 0)


def test_a_dry_run_says_what_would_happen_and_keeps_nothing(system):
    [known] = system.load({"meta.xlsx": goals(1, "08/2026")})
    files = {"meta a.xlsx": goals(1, "08/2026"), "meta b.xlsx": goals(1234.5, "08/2026")}
    files |= {"meta c.xlsx": goals("?", "08/2026"), "~$meta.xlsx": b""}

    def kept():
        tables = ("bi_meta", "bi_meta_audit", "xls_item_lote", "xls_execucao")
        return [system.sql(f"TABLE {table}") for table in tables], objects_of(system.env)

    before = kept()
    body = system.upload(files, "/api/xls/conferir").json()

    assert kept() == before
    duplicate, good, bad = body["itens"]
    assert (duplicate["duplicado"], duplicate["id"], duplicate["linhasEfetivas"]) == (True, known["id"], 0)
    assert (duplicate["periodoFinal"], [*duplicate["totais"]]) == (known["periodoFinal"], ["valor"])
    assert (good["status"], good["totais"]) == ("SUCESSO", {"valor": 1234.5})
    assert {each["cabecalho"]: each["coluna"] for each in good["colunas"]}["Meta"] == "valor"
    assert (bad["erroCodigo"], bad["problemas"][0]["celula"]) == ("celulas_invalidas", "C2")
    assert len(body["descartados"]) == 1
    [real] = system.load({"meta b.xlsx": files["meta b.xlsx"]})
    shared = good.keys() & real.keys() - {"id"}
    assert {name: good[name] for name in shared} == {name: real[name] for name in shared}


def test_long_polls_hold_no_connection_and_outlive_a_restart(start_system, services):
    system = start_system(workers=0)
    route = f"{API}/lotes/{system.upload({'meta.xlsx': goals(1)}).json()['lote']}"
    assert system.anonymous.get(route, params={"aguardar": 0.2}).json()["concluido"] is False

    with ThreadPoolExecutor(80) as threads:
        polls = [threads.submit(system.anonymous.get, route, params={"aguardar": 60}) for _ in range(80)]
        wait(polls, timeout=3)
        # More wait than there are connections or threads, and others are still served.
        assert system.upload({"meta.xlsx": goals(2)}).status_code == 202
        services.postgres.restart()
        assert not any(poll.done() for poll in polls)
        system.add_worker()
        assert all(poll.result(timeout=45).json()["concluido"] for poll in polls)


def test_sigterm_answers_the_long_polls_and_exits_cleanly(start_system):
    system = start_system(workers=0)
    route = f"{API}/lotes/{system.upload({'meta.xlsx': goals(1)}).json()['lote']}"
    with ThreadPoolExecutor(1) as thread:
        poll = thread.submit(system.anonymous.get, route, params={"aguardar": 60})
        eventually(
            lambda: system.sql(
                "SELECT true FROM pg_stat_activity WHERE query = 'LISTEN xls_lote' AND datname = current_database()"
            )
        )
        system.api.process.terminate()
        assert poll.result(timeout=15).json()["concluido"] is False
    assert system.api.process.wait(timeout=15) == 0
