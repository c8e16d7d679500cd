"""Credentials for a `System`, and a browser without a window."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import httpx

from adapters.postgres.credentials import PostgresKeys
from adapters.postgres.database import Database
from application.keys import KeyRing
from domain.access import Escopo, Reason
from tests.support.system import Client

WHY = {"justificativa": "Conferido com o comercial."}


def new_key(system, *scopes, name=None):
    """It has `.id` and `.chave`. Unless named, it is called after its scopes."""
    with closing(Database(system.database_url)) as database:
        ring = KeyRing(PostgresKeys(database))
        return ring.create(name or " e ".join(scopes), map(Escopo, scopes), Reason("teste", "Para um teste."))


def key_client(system, *scopes, name=None):
    return system.enter_context(Client(system.url, new_key(system, *scopes, name=name).chave))


def visitor(system, **options):
    """Keeps cookies, and has no credential yet."""
    return system.enter_context(httpx.Client(base_url=system.url, timeout=90, trust_env=False, **options))


def signed_in(system, **form):
    """A visitor with a session, who sends its CSRF token as the screens do."""
    client = visitor(system)
    response = client.post("/entrar", data=form)
    assert response.status_code == 303, response.text
    client.headers["X-CSRF-Token"] = client.get("/api/sessao").json()["csrf"]
    return client


def empty_lote(system):
    [(lote,)] = system.sql("INSERT INTO xls_conjunto_lote (total, duplicados) VALUES (0, 0) RETURNING conjunto_id")
    return str(lote)


def at_once(action, times):
    """The results of `action(n)`, from threads that start together."""
    barrier = Barrier(times)

    def run(n):
        barrier.wait()
        return action(n)

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(run, range(times)))
