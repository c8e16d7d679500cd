"""Telegram, health, metrics, logs and `nuke`, on the real processes."""

import json
import socket
import subprocess
import sys

import pytest
from minio import Minio
from prometheus_client.parser import text_string_to_metric_families

from tests.support.bot_api import TOKEN, bot_api
from tests.support.planilhas import goals
from tests.support.system import cli
from tests.support.waiting import eventually

SECRET_CELL = "segredo-da-planilha"


def send(system, files):
    return system.wait(system.upload(files).raise_for_status().json()["lote"])


def notified(system, lote):
    return system.client.get(f"/api/comercial/lotes/{lote['lote']}").json()["notificadoEm"]


def metrics(system):
    families = text_string_to_metric_families(system.client.get("/metrics").raise_for_status().text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


@pytest.fixture(scope="module")
def chat():
    with bot_api() as server:
        yield server


@pytest.fixture(scope="module")
def system(new_system, chat):
    variables = chat.variables | {"PUBLIC_URL": "https://bi.example.com", "PROCESSAMENTO_CONCORRENCIA": "1"}
    with new_system(workers=2, **variables) as system:
        yield system


def about(chat, lote):
    return [text for text in chat.texts if text.endswith(f"https://bi.example.com/lotes/{lote['lote']}")]


def test_a_lote_is_told_once_and_once_more_when_it_is_reprocessed(system, chat):
    files = {"metas a.xlsx": goals(1), "metas *b*.xlsx": goals(SECRET_CELL)}
    lote = send(system, files)
    first_time = eventually(lambda: notified(system, lote))
    [text] = about(chat, lote)
    assert "META: 2 arquivos, 1 linha efetiva, 0 removidas" in text
    assert "• metas *b*.xlsx: " in text
    assert SECRET_CELL not in text

    system.client.post(f"/api/comercial/lotes/{lote['lote']}/reprocessar").raise_for_status()
    eventually(lambda: notified(system, lote) not in (None, first_time))
    duplicate = send(system, {"metas a.xlsx": files["metas a.xlsx"]})
    eventually(lambda: notified(system, duplicate))
    assert len(about(chat, lote)) == 2
    [text] = about(chat, duplicate)
    assert "1 arquivo (1 duplicado), 0 linhas efetivas" in text


def test_a_message_survives_failures_and_restarts_and_honours_retry_after(system, chat):
    before = len(chat.calls)
    chat.refuse(502)
    chat.refuse(429, retry_after=3)
    lote = send(system, {"metas.xlsx": goals(2)})
    eventually(lambda: len(chat.calls) == before + 2)
    assert (notified(system, lote), metrics(system)["xls_unsent_notifications",]) == (None, 1)
    for worker in system.workers:
        worker.restart()
    eventually(lambda: notified(system, lote))
    assert chat.calls[before + 2] - chat.calls[before + 1] >= 3
    assert (len(about(chat, lote)), system.wait(lote["lote"])["itens"][0]["status"]) == (1, "SUCESSO")


def test_metrics_follow_the_queue(system):
    done = ("xls_outcomes_total", "SUCESSO", "META")
    with system.workers[0].paused(), system.workers[1].paused():
        lote = system.upload({"metas.xlsx": goals(3)}).json()["lote"]
        waiting = metrics(system)
    system.wait(lote)
    after = metrics(system)
    assert (waiting["xls_queue_depth", "META"], after["xls_queue_depth", "META"]) == (1, 0)
    assert waiting["xls_oldest_pending_seconds", "META"] > after["xls_oldest_pending_seconds", "META"] == 0
    assert after[done] == waiting.get(done, 0) + 1 == after["xls_duration_seconds_bucket", "+Inf", "SUCESSO", "META"]
    assert after["xls_missing_copies", "garage"] == 0
    assert system.anonymous.get("/metrics").status_code == 401


def test_logs_are_json_with_ids_and_without_secrets(system, chat):
    chat.refuse(400)
    lote = send(system, {"metas.xlsx": goals(4)})
    eventually(lambda: notified(system, lote))
    exchange = system.client.post("/api/exchange", json={"lote": lote["lote"]}).raise_for_status().json()
    system.anonymous.get("/abrir", params={"token": exchange["token"]})
    system.anonymous.get(f"/{exchange['token']}")
    system.anonymous.get("/health")

    logs = system.logs()
    lines = [json.loads(line) for line in logs.splitlines() if line]
    [ended] = [line for line in lines if line["message"] == "job ended" and line["lote"] == lote["lote"]]
    assert (ended["processamento"], ended["status"]) == (lote["itens"][0]["id"], "SUCESSO")
    assert "/abrir" in {line.get("route") for line in lines}
    secrets = (TOKEN, exchange["token"], system.token, system.env["GARAGE_SECRET_KEY"], system.database_url)
    assert [secret for secret in secrets if secret in logs] == []


@pytest.mark.parametrize(("service", "status"), [("redis", 200), ("garage", 200), ("postgres", 503)])
def test_readiness_names_what_is_down_and_fails_only_if_uploads_would(system, services, service, status):
    all_up = dict.fromkeys(("postgres", "redis", "garage"), "ok")
    eventually(lambda: system.anonymous.get("/health/ready").json() == {"pronto": True, "dependencias": all_up})
    with getattr(services, service).killed():
        ready = system.anonymous.get("/health/ready")
        assert system.anonymous.get("/health").status_code == 200
    assert (ready.status_code, ready.json()["dependencias"]) == (status, all_up | {service: "indisponivel"})


def test_where_garage_is_the_only_store_readiness_needs_it(start_system, services):
    system = start_system(workers=0, S3_FILE_STORAGE="GARAGE")
    with services.garage.killed():
        assert system.anonymous.get("/health/ready").status_code == 503


def test_with_telegram_off_nothing_piles_up_and_nuke_erases_all_only_when_it_may(start_system):
    system = start_system(PROCESSAMENTO_CONCORRENCIA="1")
    env, files = system.env, {"metas.xlsx": goals(1)}
    lote = send(system, files)
    eventually(lambda: system.sql("SELECT count(*) FROM xls_notificacao") == [(0,)])
    assert notified(system, lote) is None

    [(name,)] = system.sql("SELECT current_database()")
    assert "APP_ENV=dev" in system.cli("nuke", input=name).stderr
    env["APP_ENV"] = "dev"
    assert system.cli("nuke", input="another").returncode == 1
    assert system.sql("SELECT count(*) FROM bi_meta") == [(1,)]
    assert system.cli("nuke", input=name).returncode == 0
    assert system.sql("SELECT count(*) FROM bi_meta") == [(0,)]
    garage = Minio(
        env["GARAGE_ENDPOINT"].removeprefix("http://"),
        env["GARAGE_ACCESS_KEY"],
        env["GARAGE_SECRET_KEY"],
        secure=False,
        region="garage",
    )
    assert list(garage.list_objects(env["GARAGE_BUCKET"], recursive=True)) == []
    again = send(system, files)
    assert (again["duplicados"], again["itens"][0]["linhasEfetivas"]) == (0, 1)


def test_the_child_imports_nothing_of_the_web_or_the_queue():
    program = "import sys, entrypoints.container.child; print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "python_calamine" in imported
    assert {"litestar", "arq", "redis", "rich", "httpx", "jwt", "xlsxwriter", "prometheus_client"}.isdisjoint(imported)


def test_a_port_that_is_taken_stops_serve_with_one_line(env):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", env=env | {"PORT": str(taken.getsockname()[1])}, timeout=60)
    [line] = run.stderr.splitlines()
    assert (run.returncode, "PORT" in line) == (1, True)
