"""`bi-comercial up`, as a person runs it."""

import signal
import socket
import stat

import httpx
import psutil
import psycopg
import pytest

from domain.tipo import TipoArquivo
from tests.support.system import cli
from tests.support.up import up
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Closed to other users, as root's home is."""
    folder = tmp_path_factory.mktemp("pasta pessoal")
    folder.chmod(0o700)
    return folder


@pytest.fixture(scope="module")
def user(home):
    """Someone who has no other `up` running."""
    return {"XDG_STATE_HOME": str(home / "state")}


def uploads(running):
    with running.client() as client:
        return client.get("/api/comercial/processamentos").json()["itens"]


def sales(running):
    with psycopg.connect(running.env["DATASOURCES_DEFAULT_URL"]) as connection:
        return connection.execute("SELECT count(*), sum(valor_total) FROM bi_movimento").fetchone()


def test_the_demo_loads_every_tipo_and_is_still_there_after_each_way_of_stopping(home, user):
    data = home / "demo"
    with up(data, "--demo", env=user) as first:
        loaded, totals = uploads(first), sales(first)
        assert sorted(item["tipoArquivo"] for item in loaded) == sorted(TipoArquivo)
        assert {item["status"] for item in loaded} == {"SUCESSO"}
        assert totals[0] > 0
        assert stat.S_IMODE((data / "env").stat().st_mode) == 0o600
        assert first.env["BI_COMERCIAL_XLS_API_TOKEN"] == first.printed("Token")
        assert "APP_ENV" not in first.env

        with httpx.Client(base_url=first.printed("Endereço"), trust_env=False) as browser:
            assert browser.get("/admin/chaves").status_code == 401
            assert browser.get(first.printed("Entrar")).is_redirect
            assert browser.get("/admin/chaves").status_code == 200
        used = httpx.get(first.printed("Entrar"), trust_env=False)
        assert (used.status_code, dict(used.cookies)) == (404, {})
        assert first.end(signal.SIGINT) == 0

    for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0)):
        with up(data, env=user) as again, again.client() as client:
            assert (uploads(again), sales(again)) == (loaded, totals)
            assert again.env["DATASOURCES_DEFAULT_URL"] == first.env["DATASOURCES_DEFAULT_URL"]
            original = client.get(f"/api/comercial/processamentos/{loaded[0]['id']}/arquivo")
            assert original.content == (data / "amostras" / loaded[0]["nomeArquivo"]).read_bytes()
            assert again.end(number) == status
        assert "Nenhum `bi-comercial up`" in cli("send", data / "amostras", env=user).stderr


def test_two_run_side_by_side_and_send_never_guesses_between_them(home, user):
    cli("samples", home / "samples", "--rows", 5).check_returncode()
    workbook = next((home / "samples").iterdir())
    with up(home / "one", env=user) as one:
        assert cli("send", workbook, env=user).returncode == 0

        with up(home / "two", env=user) as two:
            assert one.printed("Token") != two.printed("Token")
            undecided = cli("send", workbook, env=user)
            assert undecided.returncode == 2
            assert all(each.printed("Endereço") in undecided.stderr for each in (one, two))
            assert (len(uploads(one)), len(uploads(two))) == (1, 0)

            assert cli("send", workbook, "--url", two.printed("Endereço"), env=user).returncode == 0
            assert cli("send", workbook, env=user | two.env).returncode == 0
            assert len(uploads(two)) == 1


def test_services_only_migrates_keeps_given_variables_and_restarts_what_dies(home, user):
    given = {"BI_COMERCIAL_XLS_API_TOKEN": "a-token-of-my-own", "DATA_MINIMA": "2024-01-31"}
    with up(home / "services", "--services-only", env=user | given) as running:
        assert given.items() <= running.env.items()
        assert sales(running) == (0, None)
        assert {process.name() for process in running.descendants()} == {"sh", "postgres", "redis-server", "garage"}

        second = cli("up", "--data", home / "services", env=user)
        assert second.returncode == 1
        assert "já está em uso" in second.stderr

        next(process for process in running.descendants() if process.name() == "redis-server").kill()
        eventually(lambda: "Redis parou, e foi reiniciado" in running.output)

        for process in running.descendants():
            if process.name() != "sh":
                process.suspend()
        assert running.end(signal.SIGKILL) == -signal.SIGKILL


def test_a_failed_start_names_its_cause_and_leaves_nothing_running(home, user):
    data = home / "failing"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for variables, cause in (({"PORT": port}, f"porta {port}"), ({"DATA_MINIMA": "ontem"}, "DATA_MINIMA")):
            failed = cli("up", "--data", data, env=user | variables)
            assert failed.returncode == 1
            assert cause in failed.stderr
            assert "Traceback" not in failed.stderr
    assert not [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(str(data))]
