"""Exports that do not go well: the client leaves or stalls, or the database fails halfway."""

import asyncio
import io
from contextlib import ExitStack, closing
from threading import Event

import httpx
import openpyxl
import pytest

from adapters.postgres.bi.tables import PostgresTables
from adapters.postgres.database import Database
from adapters.workbooks.writer import XlsxWorkbookWriter
from application.export import ExportWorkbook
from application.queries.tables import Selection
from entrypoints.container.bi import EXPORTS_AT_ONCE
from entrypoints.web import download
from tests.support.waiting import eventually

ROWS = 40_000
"""40 MB: more than the sockets on the way can buffer."""
CSV = "/api/bi/produto?formato=csv"
EXPORTING = "FROM pg_stat_activity WHERE datname = current_database() AND state <> 'idle' AND query ~ '^(COPY|FETCH)'"


@pytest.fixture(scope="module")
def system(new_system):
    with new_system(workers=0) as system:
        system.sql(
            "INSERT INTO bi_produto (codigo, nome, processamento_id, execucao_id)"
            " SELECT n, repeat('x', 1000), 1, 1 FROM generate_series(1, %s) n",
            [ROWS],
        )
        yield system


def exporting(system):
    return system.sql(f"SELECT count(*) {EXPORTING}")[0][0]


@pytest.fixture
def tables(system):
    with closing(Database(system.database_url, size=1)) as database:
        yield PostgresTables(database, database)


def test_clients_that_stall_starve_nothing_and_those_that_leave_leak_nothing(system):
    with ExitStack() as stalled:
        for _ in range(EXPORTS_AT_ONCE):
            assert stalled.enter_context(system.client.stream("GET", CSV)).status_code == 200
        assert exporting(system) == EXPORTS_AT_ONCE
        assert system.client.get("/api/bi/produto?limite=1").status_code == 200
    eventually(lambda: exporting(system) == 0, 30)
    assert system.client.get(CSV).content.count(b"\n") == ROWS + 1


def test_an_export_is_one_snapshot(system):
    with system.client.stream("GET", CSV) as reply:
        system.sql("UPDATE bi_produto SET nome = 'novo' WHERE codigo = '9999'")
        assert b"novo" not in reply.read()


def test_a_failure_halfway_is_a_broken_transfer(system):
    with system.client.stream("GET", CSV) as reply:
        assert system.sql(f"SELECT pg_terminate_backend(pid) {EXPORTING}") == [(True,)]
        with pytest.raises(httpx.TransportError):
            reply.read()


def test_a_client_that_stalls_for_too_long_is_dropped(tables, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.05)
    sent = []

    async def send(message):
        sent.append(message)
        if len(sent) == 3:
            await asyncio.Event().wait()

    reply = download.Download(tables.csv(Selection("bi_produto")), Event(), name="a.csv", media_type="text/csv")
    asyncio.run(reply({}, asyncio.Event().wait, send))
    assert [message.get("more_body") for message in sent] == [None, True, True]
    assert len(tables.page(Selection("bi_produto"), 1).itens) == 1, "the pool's only connection is back"


def test_a_workbook_that_nobody_waits_for_is_not_made(tables):
    abandoned, seen = Event(), []

    class Writer:
        def write(self, file, tabs):
            for row in tabs[0].rows:
                seen.append(row)
                file.write(b"part of a workbook")
                abandoned.set()

    assert list(ExportWorkbook(tables, Writer())(Selection("bi_produto"), abandoned)) == []
    assert len(seen) == 1


def test_rows_that_do_not_fit_in_a_sheet_go_on_in_the_next(system, tables):
    system.sql("INSERT INTO bi_vendedor SELECT uuidv7(), n, NULL, 1, 1 FROM generate_series(1, 5) n")
    chunks = ExportWorkbook(tables, XlsxWorkbookWriter(sheet_rows=4))(Selection("bi_vendedor"), Event())
    book = openpyxl.load_workbook(io.BytesIO(b"".join(chunks)))
    assert [[cell.value for cell in sheet["B"]] for sheet in book] == [["codigo", "1", "2", "3"], ["codigo", "4", "5"]]
