"""The services that `up` and the tests run on."""

import os
import socket
import subprocess

import psycopg
import pytest
import redis

from entrypoints.local import ports


def test_postgres_is_durable_and_ready_for_replication(database):
    with database.connection() as connection:
        settings = dict(connection.execute("SELECT name, setting FROM pg_settings").fetchall())
    assert settings["server_version"].startswith("18.")
    assert (settings["wal_level"], settings["server_encoding"]) == ("logical", "UTF8")
    assert {settings[name] for name in ("fsync", "synchronous_commit", "full_page_writes")} == {"on"}


def test_nothing_answers_without_its_secret(services):
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(services.postgres.url(), password="wrong")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(ports.HOST, services.redis.port).ping()


@pytest.mark.parametrize("name", ["postgres", "redis", "garage"])
def test_a_service_comes_back_where_it_was(services, env, name):
    service = getattr(services, name)
    for fault in (service.killed, service.stopped):
        with fault():
            assert not ports.listening(service.port)
        assert ports.listening(service.port)


def test_a_paused_postgres_answers_nobody(services):
    with services.postgres.paused(), pytest.raises(psycopg.errors.ConnectionTimeout):
        psycopg.connect(services.postgres.url(), connect_timeout=2)


def test_a_port_is_held_only_by_the_process_that_listens_on_it():
    with socket.create_server(("127.0.0.1", 0)) as server, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        port = server.getsockname()[1]
        assert (ports.held_by(port, os.getpid()), ports.held_by(port, other.pid)) == (True, False)
