"""A private PostgreSQL, tuned for bulk loads, with durability on."""

import os
import pwd
import shutil
import signal
from pathlib import Path
from typing import Any

import psycopg

from entrypoints.local.daemon import Daemon, run
from entrypoints.local.ports import HOST

USER = DATABASE = "bi_comercial"

SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "wal_level": "logical",
    "max_connections": "200",
    "shared_buffers": "512MB",
    "work_mem": "64MB",
    "temp_buffers": "128MB",
    "max_wal_size": "4GB",
    "random_page_cost": "1.1",
    "jit": "off",
}


class Postgres(Daemon):
    def __init__(self, programs: Path, folder: Path, port: int, password: str) -> None:
        self.port = port
        self._password = password
        data = folder / "postgres"
        if not data.exists():
            _create(programs, data, password)
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        super().__init__(
            "PostgreSQL",
            [programs / "postgres", f"--port={port}", *settings],
            folder / "postgres.log",
            ready=self._answers,
            options=_inside(data),
            stop_signal=signal.SIGINT,  # On SIGTERM it waits for its clients to leave.
            abort_signal=signal.SIGQUIT,  # Its children leave the process group, and only it can end them.
        )

    def url(self, database: str = DATABASE) -> str:
        return f"postgresql://{USER}:{self._password}@{HOST}:{self.port}/{database}"

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


def _create(programs: Path, data: Path, password: str) -> None:
    """Under another name until it is whole, so that an interrupted first run leaves nothing to repair."""
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    options = _inside(draft)
    os.chown(draft, options.get("user", -1), options.get("group", -1))
    run(
        programs / "initdb",
        *(f"--username={USER}", "--auth-local=reject", "--auth-host=scram-sha-256"),
        *("--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"),
        **options,
    )
    statements = f"ALTER ROLE {USER} PASSWORD '{password}'\nCREATE DATABASE {DATABASE}\n"
    run(programs / "postgres", "--single", "--exit_on_error=on", "postgres", input=statements, **options)
    draft.rename(data)


def _inside(data: Path) -> dict[str, Any]:
    """The `Popen` arguments that run one of its programs on `data`."""
    if os.geteuid() != 0:
        return {"cwd": data, "env": {"PGDATA": str(data)}}
    # It refuses root, and `nobody` may be unable to walk the path to `data`. So the child enters the
    # folder before it drops privileges, and then names it by where it stands.
    nobody = pwd.getpwnam("nobody")
    identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    return {"cwd": data, "env": {"PGDATA": "/proc/self/cwd"}, **identity}
