"""`bi-comercial send`, against the real system."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from tests.support.planilhas import HEADER, workbook
from tests.support.system import cli, zipped
from tests.support.waiting import eventually


def goals(*rows):
    return workbook([HEADER, *rows], sheet="Metas")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def send(module_system, tmp_path):
    env = {"BI_COMERCIAL_XLS_API_TOKEN": module_system.token, "XDG_STATE_HOME": str(tmp_path)}
    return lambda *arguments: cli("send", "--url", module_system.url, *arguments, env=env)


def stored(system, month):
    return dict(system.sql("SELECT vendedor, valor FROM bi_meta WHERE periodo = %s", [f"{month}-01"]))


def test_files_folders_and_zips_go_as_one_lote(send, write, module_system, tmp_path):
    bare = write("meta.xlsx", goals(("01/2026", "A", 1)))
    write("pasta/sub/meta.xlsx", goals(("02/2026", "A", 2)))
    write("pasta/~$meta.xlsx", b"lock")
    write("pasta/contrato.pdf", b"%PDF-1.7")
    write("pasta/.oculta/meta.xlsx", goals(("04/2026", "A", 4)))
    # As Windows Explorer names it: in cp850, with no flag.
    explorer = zipped({"meta marXo.xlsx": goals(("03/2026", "A", 3))}).replace(b"marXo", "março".encode("cp850"))

    sent = send(bare, tmp_path / "pasta", write("outras.zip", explorer), bare, "--json")

    assert (sent.returncode, sent.stderr) == (0, "")
    lote = json.loads(sent.stdout)
    assert sorted(item["nomeArquivo"] for item in lote["itens"]) == ["meta março.xlsx", "meta.xlsx", "meta.xlsx"]
    assert {(item["status"], item["duplicado"]) for item in lote["itens"]} == {("SUCESSO", False)}
    assert [aside["nomeArquivo"] for aside in lote["descartados"]] == ["~$meta.xlsx"]
    assert [stored(module_system, f"2026-0{month}") for month in (1, 2, 3, 4)] == [{"A": 1}, {"A": 2}, {"A": 3}, {}]

    again = send(bare)
    assert again.returncode == 0
    assert "duplicado" in again.stdout


def test_the_file_saved_last_wins_whatever_its_name(send, write, module_system):
    newer = write("meta a.xlsx", goals(("05/2026", "A", 20)))
    older = write("meta b.xlsx", goals(("05/2026", "A", 10)))
    os.utime(older, (0, 0))
    assert send(newer, older).returncode == 0
    assert stored(module_system, "2026-05") == {"A": 20}


def test_it_waits_through_a_restart_of_the_api(send, write, module_system):
    path = write("meta longa.xlsx", goals(("11/2026", "A", 1)))
    with ThreadPoolExecutor() as pool:
        with module_system.workers[0].stopped():
            seen = len(module_system.api.log.read_text())
            sending = pool.submit(send, path)
            eventually(lambda: "/api/comercial/lotes/" in module_system.api.log.read_text()[seen:])
            module_system.api.kill()
            module_system.api.start()
        assert sending.result().returncode == 0
    assert stored(module_system, "2026-11") == {"A": 1}


def test_problems_are_listed_by_cell_and_as_plain_text(send, write):
    rows = [("06/2026", "A", "[/bold]\x9b31m :cat:"), *(("06/2026", f"V{n}", "x") for n in range(24))]
    bad = write("meta [red]\x1b[2J.xlsx", goals(*rows))

    sent = send(bad, write("meta boa.xlsx", goals(("07/2026", "A", 1))))

    assert sent.returncode == 1
    assert all(text in sent.stdout for text in ("SUCESSO", "ERRO", "Metas, C2", "[/bold]", ":cat:", "[red]", "mais 5"))
    assert not {"\x1b", "\x9b"} & set(sent.stdout + sent.stderr)
    assert len(json.loads(send(bad, "--json").stdout)["itens"][0]["problemas"]) == 25


def test_a_dry_run_shows_exact_totals_and_stores_nothing(send, write, module_system):
    path = write("meta.xlsx", goals(("08/2026", "A", 1200.1), ("08/2026", "B", 0.2)))

    sent = send(path, "--dry-run")

    assert sent.returncode == 0
    assert "1.200,3\n" in sent.stdout
    (item,) = json.loads(send(path, "--dry-run", "--json").stdout, parse_float=Decimal)["itens"]
    assert list(item["totais"].values()) == [Decimal("1200.3")]
    assert stored(module_system, "2026-08") == {}
    assert send(write("meta ruim.xlsx", goals(("08/2026", "A", "x"))), "--dry-run").returncode == 1


def test_a_refusal_says_why(send, write):
    unknown = write("qualquer.xlsx", goals(("09/2026", "A", 1)))
    refused = send(unknown)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "qualquer.xlsx" in refused.stderr
    assert json.loads(send(unknown, "--json").stdout)["codigo"] == "tipo_desconhecido"
    assert json.loads(send(unknown, "--json", "--token", "não").stdout)["codigo"] == "nao_autenticado"
    assert json.loads(send(write("meta.xlsx", bytes(60 << 20)), "--json").stdout)["codigo"] == "limite_excedido"


def test_what_cannot_be_sent_is_named_without_a_traceback(send, write, tmp_path):
    good = write("meta.xlsx", goals(("10/2026", "A", 1)))
    (tmp_path / "vazia").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for arguments, cause in (
            ([tmp_path / "vazia"], "Nenhuma planilha"),
            ([good, write("cortado.zip", zipped({"meta.xlsx": b"x" * 99})[:60])], "cortado.zip"),
            ([good, "--url", nowhere], nowhere),
            ([good, "--url", "sem-esquema"], "sem-esquema"),
        ):
            failed = send(*arguments)
            assert failed.returncode == 1
            assert cause in failed.stderr
            assert "Traceback" not in failed.stderr
