from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from adapters.postgres import database as module
from domain.errors import Unavailable


def ask(database, statement="SELECT 1"):
    with database.connection() as connection:
        return connection.execute(statement).fetchone()


def test_a_slow_statement_is_not_cut(database, monkeypatch):
    monkeypatch.setattr(module, "SILENCE_S", 0.1)
    assert ask(database, "SELECT 1 FROM pg_sleep(1)") == (1,)


def test_a_server_that_freezes_in_a_transaction_is_unavailable(database, services):
    def frozen():
        with ExitStack() as thaw, database.transaction() as connection:
            thaw.enter_context(services.postgres.paused())
            connection.execute("SELECT 1")

    with ThreadPoolExecutor(1) as thread, pytest.raises(Unavailable):
        thread.submit(frozen).result(timeout=30)
    assert ask(database) == (1,)


def test_the_first_statement_after_a_restart_works(database, services):
    with ExitStack() as held:
        for _ in range(8):
            held.enter_context(database.connection())
    services.postgres.restart()
    assert ask(database) == (1,)


def test_a_server_that_is_down_is_unavailable_until_it_is_back(database, services):
    with services.postgres.stopped(), pytest.raises(Unavailable):
        ask(database)
    assert ask(database) == (1,)


def test_data_past_a_limit_of_the_server_is_no_outage(database):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded):
        ask(database, "SELECT repeat('ab', 2000000000)")
