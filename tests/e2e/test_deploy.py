"""What `deploy/` holds, run on the real services."""

import io
import os
import re
import subprocess
from contextlib import ExitStack, closing

import psycopg
import pytest
from minio import Minio

from entrypoints.container.samples import write_samples
from entrypoints.local import ports, programs
from entrypoints.local.daemon import Daemon
from tests.support.access import WHY, key_client


@pytest.fixture
def deploy(pytestconfig):
    return pytestconfig.rootpath / "deploy"


def test_the_service_works_as_the_ordinary_role_that_the_set_up_creates(deploy, services, start_system, tmp_path):
    role = {"DATASOURCES_DEFAULT_USERNAME": "ordinary", "DATASOURCES_DEFAULT_PASSWORD": "it's a secret"}
    psql = [programs.installed() / "psql", "--set=ON_ERROR_STOP=1", f"--file={deploy / 'postgres-setup.sql'}"]
    subprocess.run([*psql, services.postgres.url()], env=role, check=True)

    system = start_system(DATASOURCES_DEFAULT_URL=services.postgres.url("ordinary"), **role)
    itens = system.load({path.name: path.read_bytes() for path in write_samples(tmp_path, rows=30).values()})
    undone = key_client(system, "admin").post(f"/admin/processamentos/{itens[-1]['id']}/desfazer", json=WHY)

    assert ({item["status"] for item in itens}, undone.status_code) == ({"SUCESSO"}, 200)
    owners = "SELECT DISTINCT rolname, rolsuper FROM pg_tables JOIN pg_roles ON rolname = tableowner"
    assert system.sql(f"{owners} WHERE schemaname = 'public'") == [("ordinary", False)]


def test_the_powersync_role_reads_and_replicates_the_data_tables_and_nothing_else(deploy, database_url):
    with psycopg.connect(database_url, autocommit=True) as owner:
        for _ in range(2):
            owner.execute((deploy / "powersync-role.sql").read_bytes())
        owner.execute("ALTER ROLE powersync_role PASSWORD 'for-this-test'")
        tables = [name for (name,) in owner.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]

        with psycopg.connect(database_url, user="powersync_role", password="for-this-test", autocommit=True) as role:

            def allowed(privileges):
                check = "SELECT has_table_privilege(%s, %s)"
                return {table for table in tables if role.execute(check, [table, privileges]).fetchone()[0]}

            assert allowed("SELECT") == {name for name in tables if name[:3] == "bi_" and name[-6:] != "_audit"}
            assert allowed("INSERT, UPDATE, DELETE, TRUNCATE") == set()

            role.execute("SELECT pg_create_logical_replication_slot('powersync_test', 'pgoutput')")
            owner.execute("INSERT INTO bi_produto (codigo, processamento_id, execucao_id) VALUES ('DIESEL', 1, 1)")
            messages = role.execute(
                "SELECT data FROM pg_logical_slot_get_binary_changes("
                "'powersync_test', NULL, NULL, 'proto_version', '1', 'publication_names', 'powersync')"
            )
            assert [b"DIESEL" in data for (data,) in messages if data.startswith(b"I")] == [True]


def test_the_example_sync_streams_name_real_columns(deploy, database):
    text = (deploy / "powersync-sync.yaml").read_text()
    queries = re.findall(r"SELECT id,.*?FROM \w+(?: WHERE \w+)?", text, re.DOTALL)
    assert len(queries) == text.count("query:")
    with database.connection() as connection:
        for query in queries:
            assert connection.execute(f"{query} IS NULL" if "WHERE" in query else query).fetchall() == []


def test_new_secrets_and_the_garage_set_up_give_a_working_bucket(deploy, tmp_path):
    subprocess.run([deploy / "new-env.sh"], cwd=tmp_path, check=True)
    written = (tmp_path / ".env").read_text()
    assert subprocess.run([deploy / "new-env.sh"], cwd=tmp_path, capture_output=True, check=False).returncode != 0
    assert (tmp_path / ".env").read_text() == written

    config = tmp_path / "garage.toml"
    env = dict(line.split("=") for line in written.splitlines()) | {
        "GARAGE_BUCKET": "vantroba",
        "GARAGE_CONFIG_FILE": str(config),
        "PATH": f"{programs.installed()}:{os.defpath}",
    }
    with ExitStack() as held:
        port, rpc_port = ports.reserve(held), ports.reserve(held)
        text = (deploy / "garage.toml").read_text().replace("0.0.0.0:3900", f"{ports.HOST}:{port}")
        config.write_text(text.replace(":3901", f":{rpc_port}").replace("/var/lib/garage", str(tmp_path)))
        garage = Daemon("Garage", ["garage", "server"], tmp_path / "log", options={"env": env}, grace_s=0)
        garage.ready = lambda: ports.listening(port) and ports.listening(rpc_port)
        held.callback(garage.stop)
        garage.start()

        for _ in range(2):
            subprocess.run([deploy / "garage-setup.sh"], env=env, check=True)

        keys = {"access_key": env["GARAGE_ACCESS_KEY"], "secret_key": env["GARAGE_SECRET_KEY"]}
        client = Minio(f"{ports.HOST}:{port}", **keys, secure=False, region="garage")
        client.put_object("vantroba", "key", io.BytesIO(b"workbook"), 8)
        with closing(client.get_object("vantroba", "key")) as stored:
            assert stored.read() == b"workbook"
