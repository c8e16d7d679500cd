"""The three storage modes and the start-up, on real processes."""

import io
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.objects import minio_of, objects_of
from tests.support.planilhas import goals, padded
from tests.support.system import COMMAND, MACHINE, cli
from tests.support.waiting import eventually

NO_KEYS = {"S3_FILE_STORAGE": "PSQL", "GARAGE_ACCESS_KEY": "", "GARAGE_SECRET_KEY": ""}


def download(system, id):
    return system.client.get(f"/api/comercial/processamentos/{id}/arquivo")


def send(system, number):
    content = padded(goals(number), 1_200_000, seed=number)
    return system.upload({"meta.xlsx": content}).raise_for_status().json()["itens"][0]["id"], content


def sides(system):
    return set(system.sql("SELECT arquivo_bytes IS NOT NULL, objeto_chave IS NOT NULL FROM xls_processamento"))


def kill_during_the_backfill(system, id):
    """The worker dies with that workbook half moved: its row is locked, so the backfill cannot get past it."""
    with psycopg.connect(system.database_url) as blocker:
        blocker.execute("SELECT FROM xls_processamento WHERE id = %s FOR UPDATE", [id])
        worker = system.add_worker()
        waiting = "FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
        eventually(lambda: system.sql(f"SELECT true {waiting}"))
        worker.kill()
        system.sql(f"SELECT pg_terminate_backend(pid) {waiting}")


def test_every_change_of_mode_keeps_every_workbook(start_system, env):
    sent = {}
    for mode, expected in [
        ("PSQL", (True, False)),
        ("PSQL_GARAGE", (True, True)),
        ("GARAGE", (False, True)),
        ("PSQL_GARAGE", (True, True)),
        ("PSQL", None),
    ]:
        with start_system(workers=0, **NO_KEYS if mode == "PSQL" else {"S3_FILE_STORAGE": mode}) as system:
            if mode != "PSQL":
                kill_during_the_backfill(system, id=2)
                assert len(sides(system)) == 2
                assert {id: download(system, id).content for id in sent} == sent
                system.add_worker()
            sent.update(send(system, len(sent) + n) for n in range(0, 300, 100))
            system.sql("UPDATE xls_processamento SET status = 'IGNORADO' WHERE status = 'PENDENTE'")
            eventually(lambda: expected is None or sides(system) == {expected})  # noqa: B023  It is called at once.
            assert {id: download(system, id).content for id in sent} == sent
        if mode == "GARAGE":
            refused = cli("serve", env=env | NO_KEYS, timeout=60)
            assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
            assert "GARAGE_ACCESS_KEY" in refused.stderr
    assert (len(sent), len(objects_of(env))) == (15, 12)


def test_an_unsound_copy_is_served_from_the_other_side(start_system, env, services):
    system, bucket, garage = start_system(workers=0), env["GARAGE_BUCKET"], minio_of(env)
    id, content = send(system, 1)
    [key] = objects_of(env)

    garage.remove_object(bucket, key)
    assert download(system, id).content == content
    garage.put_object(bucket, key, io.BytesIO(b"outra"), 5)
    assert download(system, id).content == content
    assert garage.get_object(bucket, key).data == content
    with services.garage.killed():
        assert download(system, id).content == content
        system.sql("UPDATE xls_processamento SET arquivo_bytes = 'outra'")
        assert download(system, id).status_code == 503
    assert download(system, id).content == content
    garage.remove_object(bucket, key)
    assert download(system, id).json()["codigo"] == "nao_encontrado"


@pytest.mark.parametrize("fault", ["killed", "paused"])
def test_without_garage_only_the_mode_that_has_no_other_side_refuses(start_system, services, fault):
    system = start_system(workers=0, S3_FILE_STORAGE="GARAGE")
    both = system.add_api(S3_FILE_STORAGE="PSQL_GARAGE")
    files = {f"meta {n}.xlsx": goals(n) for n in range(12)}

    with getattr(services.garage, fault)():
        refused = system.upload(files)
        assert (refused.status_code, refused.json()["codigo"]) == (503, "armazenamento_indisponivel")
        assert refused.headers["retry-after"]
        assert system.sql("SELECT true FROM xls_conjunto_lote") == []
        assert system.upload(files, f"{both.url}/api/xls/processar").status_code == 202
        assert sides(system) == {(True, False)}

    system.add_worker(S3_FILE_STORAGE="PSQL_GARAGE")
    eventually(lambda: sides(system) == {(True, True)})


def test_what_a_killed_api_left_in_garage_is_swept(start_system, env):
    system = start_system(workers=0)
    with psycopg.connect(system.database_url) as blocker, ThreadPoolExecutor(1) as thread:
        blocker.execute("LOCK xls_item_lote")
        thread.submit(send, system, 1)
        eventually(lambda: objects_of(env))
        system.api.kill()
    system.sql("UPDATE xls_objeto_anunciado SET anunciado_em = now() - interval '1 min'")

    system.add_worker()
    eventually(lambda: not objects_of(env))
    assert system.sql("SELECT true FROM xls_processamento") == []


def test_serve_waits_for_the_database_and_stops_cleanly_meanwhile(env, services):
    with services.postgres.stopped():
        assert "DATASOURCES_DEFAULT_URL" in cli("migrate", env=env).stderr
        with subprocess.Popen([*COMMAND, "serve"], env=MACHINE | env, stderr=subprocess.PIPE, text=True) as serve:
            try:
                assert all("waiting for PostgreSQL" in serve.stderr.readline() for _ in range(2))
            finally:
                serve.terminate()
        assert serve.returncode == 0


def test_migrations_are_applied_once_when_processes_race(env, services):
    with services.database(migrated=False) as url, ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: cli("migrate", env=env | {"DATASOURCES_DEFAULT_URL": url}), range(3)))
    assert sorted((run.returncode, "Applied 0001" in run.stdout) for run in runs) == [(0, False), (0, False), (0, True)]


@pytest.mark.parametrize(
    ("name", "value"), [("DATASOURCES_DEFAULT_PASSWORD", "errada"), ("BI_COMERCIAL_XLS_API_TOKEN", "curto")]
)
def test_a_wrong_setting_stops_serve_with_one_line(env, name, value):
    run = cli("serve", env=env | {name: value}, timeout=60)
    [line] = run.stderr.splitlines()
    assert (run.returncode, name in line, value in line) == (1, True, False)
