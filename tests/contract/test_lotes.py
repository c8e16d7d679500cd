"""`Lotes` and `Uploads`. Order, counts and search are tested on PostgreSQL only: a fake would imitate SQL."""

import datetime as dt
import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from adapters.postgres.lotes import PostgresLotes, requeue
from adapters.postgres.uploads import PostgresUploads
from domain.lote import Known, Lote, Planilha, itemize
from domain.processamento import RERUN, RETRY, Status
from domain.tipo import TipoArquivo
from tests.fakes.archive import content_of
from tests.fakes.lotes import FakeLotes


@pytest.fixture
def sql(database):
    def run(statement, *values):
        with database.connection() as connection:
            cursor = connection.execute(statement, values)
            return cursor.description and cursor.fetchall()

    return run


@contextmanager
def receiving(lotes, name, tipo=TipoArquivo.META):
    """Its bytes are written when the block starts, and it is queued when the block ends."""
    with content_of(name.encode()) as content, lotes.reception([content.checksum]) as reception:
        planilha = Planilha(name, dt.datetime.now(dt.UTC), tipo, content.checksum)
        lote = Lote(lotes.next_id(), itemize([planilha], reception.known()))
        reception.insert(lote, {content.checksum: content}, with_bytes=True)
        yield content.checksum
        reception.enqueue(lote, {}, "ana")


def receive(database, *names, tipo=TipoArquivo.META):
    for name in names:
        with receiving(PostgresLotes(database), name, tipo):
            pass


@pytest.mark.parametrize("adapter", ["fake", "postgres"])
def test_a_workbook_is_known_once_its_lote_commits_and_keeps_its_first_tipo(request, adapter):
    lotes = FakeLotes() if adapter == "fake" else PostgresLotes(request.getfixturevalue("database"))
    with receiving(lotes, "a") as checksum:
        assert lotes.known([checksum]) == {}
    with receiving(lotes, "a", TipoArquivo.TRR):
        pass
    with pytest.raises(ZeroDivisionError), receiving(lotes, "b") as failed:
        raise ZeroDivisionError
    assert lotes.known([checksum, failed]) == {checksum: Known(1, TipoArquivo.META, Status.PENDENTE)}


def test_a_slow_lote_holds_up_no_other_and_comes_after_it(database, sql):
    with ThreadPoolExecutor(1) as thread, receiving(PostgresLotes(database), "lenta"):
        thread.submit(receive, database, "rápida").result(timeout=30)

    for column in ("ordem", "ordem_lote"):
        assert sql(f"SELECT nome_arquivo FROM xls_processamento ORDER BY {column}") == [("rápida",), ("lenta",)]
    assert PostgresUploads(database).page().total == 2


def test_nobody_takes_a_place_until_the_last_to_take_one_commits(database, sql):
    receive(database, "a")
    sql("UPDATE xls_processamento SET status = 'SUCESSO'")
    with ThreadPoolExecutor(1) as thread, database.transaction() as connection:
        assert requeue(connection, [1], RERUN, autor="ana", as_newest=True) == [1]
        later = thread.submit(receive, database, "b")
        with pytest.raises(TimeoutError):
            later.result(timeout=0.5)

    assert sql("SELECT nome_arquivo FROM xls_processamento ORDER BY ordem") == [("a",), ("b",)]


def test_requeue_moves_only_what_the_transition_allows_and_forgets_its_outcome(database, sql):
    receive(database, "a", "b")
    sql("UPDATE xls_processamento SET status = 'ERRO', erro_codigo = 'x', tentativas = 3, avisos = 2 WHERE id = 1")
    sql("INSERT INTO xls_diagnostico VALUES (1, 1, '[]', '[]')")
    [(place,)] = sql("SELECT ordem FROM xls_processamento WHERE id = 1")

    with database.transaction() as connection:
        assert requeue(connection, [1, 2], RETRY, autor="ana", justificativa="ok", remover=True) == [1]

    columns = "status, ordem, erro_codigo, tentativas, avisos, autor, justificativa, remover"
    assert sql(f"SELECT {columns} FROM xls_processamento WHERE id = 1") == [
        ("PENDENTE", place, None, 0, 0, "ana", "ok", True)
    ]
    assert PostgresUploads(database).problems(1).total == 0


def test_totals_follow_every_kind_of_change(database, sql):
    tipos, chance, uploads = list(TipoArquivo)[:2], random.Random(1), PostgresUploads(database)
    states = [status for status in Status if status is not Status.PROCESSANDO]
    for n in range(30):
        receive(database, str(n), tipo=chance.choice(tipos))
        change = "UPDATE xls_processamento SET status = %s, tipo_arquivo = %s WHERE id %% 7 = %s"
        sql(change, chance.choice(states).value, chance.choice(tipos).value, n % 7)
    sql("DELETE FROM xls_item_lote WHERE processamento_id < 4")
    sql("DELETE FROM xls_processamento WHERE id < 4")

    rows = sql("SELECT id, status, tipo_arquivo FROM xls_processamento ORDER BY id DESC")
    for status, tipo in itertools.product([None, *states], [None, *tipos]):
        ids = [id for id, its_status, its_tipo in rows if status in (None, its_status) and tipo in (None, its_tipo)]
        page = uploads.page(1, 2, status, tipo)
        assert (page.total, [item.id for item in page.itens]) == (len(ids), ids[2:4])
    sql("TRUNCATE xls_processamento CASCADE")
    assert uploads.page().total == 0


@pytest.mark.parametrize(
    ("busca", "found"),
    [("RELATORIO", ["Relatório 18"]), (" tório 1 ", ["Relatório 18"]), ("%", ["10%"]), ("_", ["a_b"]), ("\\", [])],
)
def test_a_search_ignores_case_and_accents_and_has_no_wildcards(database, busca, found):
    receive(database, "Relatório 18", "10%", "a_b")
    page = PostgresUploads(database).page(busca=busca)
    assert ([item.nome_arquivo for item in page.itens], page.total) == (found, len(found))
