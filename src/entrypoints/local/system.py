"""What `up` runs: the services, the schema, and then the API and a worker."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from adapters.postgres.credentials import PostgresLinks
from adapters.postgres.database import Database
from adapters.postgres.migrate import migrate
from application.sessions import IssueSignInLink
from entrypoints.local import ports, presence, services
from entrypoints.local.daemon import Daemon, LocalError
from entrypoints.settings import Settings

COMMAND = (sys.executable, "-P", "-m", "entrypoints.cli")
USUAL_PORT = 8080
STEADY_S = 10
"""A process that dies twice within this time is not started again."""


class LocalSystem:
    def __init__(self, folder: Path, held: ExitStack) -> None:
        """Starts the services, migrates, and writes `env`. Closing `held` stops everything."""
        self.folder = folder.resolve()
        self._held = held
        started = held.enter_context(services.running(folder))
        self._daemons: list[Daemon] = [started.postgres, started.redis, started.garage]

        generated = started.variables()
        given = {name: os.environ[name] for name in map(str.upper, Settings.__struct_fields__) if os.getenv(name)}
        self.overridden = [name for name, value in generated.items() if given.get(name, value) != value]
        self._variables = {"HOST": ports.HOST} | generated | given
        if "PORT" not in given:
            self._variables["PORT"] = str(ports.reserve(held, USUAL_PORT))
        self.settings = self._migrated()
        lines = "".join(f"{name}={value}\n" for name, value in self._variables.items())
        services.write_private(self.folder / "env", lines.encode())

        self._host = ports.HOST if self.settings.host == "0.0.0.0" else self.settings.host
        self.url = f"http://{f'[{self._host}]' if ':' in self._host else self._host}:{self.settings.port}"
        self.token = self.settings.bi_comercial_xls_api_token

    def serve(self) -> None:
        """Starts the API and a worker."""
        port = self.settings.port
        if ports.listening(port, self._host):
            raise LocalError(f"A porta {port} já está em uso. Mude PORT, ou apague-a para usar uma livre.")
        api, worker = self._daemon("serve"), self._daemon("worker")
        # Whatever else took the port meanwhile must not be sent the token.
        api.ready = lambda: ports.held_by(port, api.process.pid)
        worker.start()
        api.start()
        self._held.enter_context(presence.announced(presence.Instance(self.url, self.token, str(self.folder))))

    def sign_in_link(self) -> str:
        with closing(Database(self.settings.database_url, size=1)) as database:
            return IssueSignInLink(PostgresLinks(database))(self.settings.public_url or self.url)

    def supervise(self) -> Iterator[str]:
        """For ever: starts again whatever dies, and yields its name."""
        restarted: dict[str, float] = {}
        while True:
            time.sleep(0.5)
            for daemon in (daemon for daemon in self._daemons if not daemon.running):
                if time.monotonic() - restarted.get(daemon.name, -STEADY_S) < STEADY_S:
                    raise daemon.failure("parou de novo")
                daemon.start()
                restarted[daemon.name] = time.monotonic()
                yield daemon.name

    def _migrated(self) -> Settings:
        settings = Settings.from_env(self._variables)
        try:
            with psycopg.connect(settings.database_url, autocommit=True, connect_timeout=10) as connection:
                migrate(connection)
        except psycopg.OperationalError as error:
            raise LocalError(f"Sem acesso ao banco de DATASOURCES_DEFAULT_URL: {error}") from None
        return settings

    def _daemon(self, command: str) -> Daemon:
        options = {"env": os.environ | self._variables}
        daemon = Daemon(command, [*COMMAND, command], self.folder / f"{command}.log", options=options)
        self._daemons.append(daemon)
        self._held.callback(daemon.stop)
        return daemon
