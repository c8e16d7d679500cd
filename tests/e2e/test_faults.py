"""A workbook that got its 202 takes effect exactly once, whatever is killed, paused or flushed."""

import signal
from contextlib import contextmanager

import psycopg
import pytest
import redis

from tests.support import planilhas
from tests.support.faults import alive
from tests.support.waiting import eventually

ONE_SLOT = {"PROCESSAMENTO_CONCORRENCIA": "1"}
TABLES = {"META": "bi_meta", "COTA_PETROBRAS": "bi_cota_petrobras"}


def goals(value=100):
    return {"metas.xlsx": planilhas.goals(value)}


def quotas():
    return {"cotas.xlsx": planilhas.workbook([["Período", "Polo", "Produto", "Cota"], ["09/2025", "Sul", "S10", 5]])}


def send(system, files):
    return system.upload(files).raise_for_status().json()["lote"]


@contextmanager
def stalling(system):
    """Inside it, loads stop in the middle of their transaction: compared, and about to write.

    It gives a function that waits until that many have.
    """
    with psycopg.connect(system.database_url) as connection:
        connection.execute(f"LOCK {', '.join(TABLES.values())} IN SHARE MODE")
        waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'"
        try:
            yield lambda loads=1: eventually(lambda: system.sql(waiting) == [(loads,)])
        finally:
            connection.close()


def log_of(system, item):
    return system.client.get(f"/api/comercial/processamentos/{item['id']}/logs").text


def applied_once(system, lote, within=30):
    """Returns how many attempts it lost on the way."""
    [item] = system.wait(lote, within)["itens"]
    table = TABLES[item["tipoArquivo"]]
    assert (item["status"], item["tabelas"][table]["inseridas"]) == ("SUCESSO", 1)
    assert system.sql("SELECT count(*) FROM xls_execucao WHERE processamento_id = %s", [item["id"]]) == [(1,)]
    assert system.sql(f"SELECT processamento_id FROM {table}") == [(item["id"],)]
    return log_of(system, item).count("O arquivo volta à fila.")


def test_the_jobs_of_a_killed_and_of_a_paused_worker_resume_within_30_s(start_system):
    system = start_system(**ONE_SLOT)
    with stalling(system) as stalled:
        lotes = [send(system, goals())]
        stalled(1)
        killed, paused = system.workers[0], system.add_worker()
        lotes.append(send(system, quotas()))
        stalled(2)
        orphan = killed.family()[1]
        killed.process.kill()
        paused.pause()
        system.add_worker()
        eventually(lambda: not alive(orphan), within=10)
    assert [applied_once(system, lote) for lote in lotes] == [1, 1]

    system.workers[-1].stop()
    paused.resume()
    assert system.load(goals(200))[0]["status"] == "SUCESSO"
    assert system.sql("SELECT count(*) FROM xls_execucao") == [(3,)]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "paused"])
def test_the_job_of_a_child_resumes_within_30_s_and_is_not_overtaken(start_system, fault):
    system = start_system(**ONE_SLOT)
    with stalling(system) as stalled:
        first, second = send(system, goals(1)), send(system, goals(2))
        stalled()
        system.workers[0].family()[1].send_signal(fault)
    [later] = system.wait(second, within=30)["itens"]
    [earlier] = system.wait(first)["itens"]
    assert "Tentativa 2" in log_of(system, earlier)
    assert (earlier["tabelas"]["bi_meta"]["inseridas"], later["tabelas"]["bi_meta"]["atualizadas"]) == (1, 1)
    assert system.sql("SELECT valor FROM bi_meta") == [(2,)]


def test_no_state_of_redis_stops_the_work(start_system, services):
    with services.redis.stopped():
        system = start_system(**ONE_SLOT)
        assert applied_once(system, send(system, goals()), within=60) == 0
    with services.redis.paused():
        assert applied_once(system, send(system, quotas()), within=10) == 0

    with redis.Redis.from_url(system.env["REDIS_URL"]) as client:
        with system.workers[0].paused():
            lote = send(system, goals(2))
            eventually(lambda: client.exists("bi-comercial:queue"))
            client.flushdb()
        assert system.wait(lote, within=10)["itens"][0]["status"] == "SUCESSO"


def test_a_crash_of_postgresql_is_waited_out_and_costs_no_attempt(start_system, services):
    system = start_system(**ONE_SLOT)
    with stalling(system) as stalled:
        lote = send(system, goals())
        stalled()
        services.postgres.kill()
    services.postgres.start()
    eventually(lambda: system.anonymous.get("/health/ready").status_code == 200)
    assert applied_once(system, lote) == 0


def test_garage_is_waited_for_and_a_workbook_with_no_copy_does_not_block_its_lane(start_system, services):
    system = start_system(workers=0, S3_FILE_STORAGE="GARAGE", **ONE_SLOT)
    lost, sound = send(system, goals(1)), send(system, goals(2))
    system.sql("UPDATE xls_processamento SET objeto_chave = 'missing' WHERE conjunto_id = %s", [lost])
    with services.garage.killed():
        system.add_worker()
        eventually(lambda: system.sql("SELECT max(esperas) >= 2 FROM xls_processamento") == [(True,)])
        assert system.sql("SELECT max(tentativas) FROM xls_processamento") == [(0,)]
    assert applied_once(system, sound) == 0
    [item] = system.wait(lost)["itens"]
    assert (item["status"], item["erroCodigo"]) == ("ERRO", "falha_interna")
    assert "cópia" in item["erroMensagem"]


@pytest.mark.parametrize(
    ("cap", "reason"),
    [("PROCESSAMENTO_MEMORIA_MB", "limite de memória"), ("PROCESSAMENTO_TIMEOUT_S", "limite de tempo")],
)
def test_a_job_past_a_cap_ends_in_erro_after_three_attempts(start_system, cap, reason):
    system = start_system(**ONE_SLOT, **{cap: "1"})
    with stalling(system):
        [item] = system.load(goals())
    assert (item["status"], item["erroCodigo"]) == ("ERRO", "falha_interna")
    assert reason in item["erroMensagem"]
    assert log_of(system, item).count("Tentativa") == 3
    assert system.sql("SELECT count(*) FROM bi_meta") == [(0,)]


def test_sigterm_lets_a_job_finish_or_hands_it_back_at_no_cost(start_system):
    system = start_system(**ONE_SLOT)
    with stalling(system) as stalled:
        lote = send(system, goals())
        stalled()
        impatient = system.workers[0]
        family = impatient.family()
        for process in family:  # As systemd does.
            process.terminate()
        assert impatient.process.wait(30) == 0
        assert not any(map(alive, family))
        assert system.sql("SELECT status, tentativas FROM xls_processamento") == [("PENDENTE", 0)]

        stalled(0)
        patient = system.add_worker()
        stalled()
        patient.process.terminate()
        eventually(lambda: "worker stopping" in patient.log.read_text())
    assert patient.process.wait(30) == 0
    assert applied_once(system, lote) == 0


def test_with_recovery_off_a_lapsed_claim_is_left_alone(start_system):
    system = start_system(workers=0, **ONE_SLOT)
    lote = send(system, goals())
    system.sql("UPDATE xls_processamento SET status = 'PROCESSANDO', posse = uuidv7(), posse_ate = now()")
    system.add_worker(APP_RECOVERY_ENABLED="false")
    assert applied_once(system, send(system, quotas()), within=60) == 0
    assert system.sql("SELECT status FROM xls_processamento WHERE conjunto_id = %s", [lote]) == [("PROCESSANDO",)]
    system.add_worker()
    applied_once(system, lote)
