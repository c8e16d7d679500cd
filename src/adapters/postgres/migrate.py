"""Brings the schema up to date: numbered SQL files, in one transaction, under a lock that dies with its holder."""

from importlib.resources import files

from psycopg import Connection


def migrate(connection: Connection) -> list[str]:
    """Returns the names of the migrations that it applied."""
    scripts = {script.name: script for script in (files("adapters.postgres") / "migrations").iterdir()}
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('xls_migracao'))")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS xls_migracao (nome text PRIMARY KEY, aplicada_em timestamptz DEFAULT now())"
        )
        pending = sorted(scripts.keys() - {name for (name,) in connection.execute("SELECT nome FROM xls_migracao")})
        for name in pending:
            connection.execute(scripts[name].read_bytes())
            connection.execute("INSERT INTO xls_migracao (nome) VALUES (%s)", [name])
    return pending
