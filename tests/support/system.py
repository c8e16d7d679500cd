"""The real `serve` and `worker` processes, and a client for them."""

import io
import os
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg

from entrypoints.local import ports
from entrypoints.local.daemon import Daemon
from tests.support.faults import Breakable
from tests.support.waiting import eventually

COMMAND = (sys.executable, "-P", "-m", "entrypoints.cli")

# No setting of the developer's shell may reach a process under test: it could name a real database or chat.
MACHINE = {
    name: value
    for name, value in os.environ.items()
    if name in ("PATH", "HOME", "LANG", "TMPDIR", "XDG_CACHE_HOME") or name.startswith(("PYTHON", "COVERAGE", "SSL_"))
}


def cli(*arguments, env=None, **options):
    """Runs `bi-comercial` to its end, and returns the `CompletedProcess`."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=MACHINE | (env or {}), capture_output=True, text=True, check=False, **options)


def zipped(files):
    """A zip of `{name: bytes}`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Client(httpx.Client):
    """Carries the service's token."""

    def __init__(self, url, token):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=90, trust_env=False)

    def upload(self, files, route="/api/xls/processar"):
        """Posts a path, or `{name: bytes}`: one file as it is, several as a zip. Returns the response."""
        if isinstance(files, Path):
            files = {files.name: files.read_bytes()}
        part = next(iter(files.items())) if len(files) == 1 else ("lote.zip", zipped(files))
        return self.post(route, files={"arquivo": part})

    def wait(self, lote, within=120):
        """Returns the lote once it is complete."""

        def completed():
            found = self.get(f"/api/comercial/lotes/{lote}", params={"aguardar": 5}).raise_for_status().json()
            return found["concluido"] and found

        return eventually(completed, within)

    def load(self, files):
        """Uploads, waits, and returns the detail of each item."""
        response = self.upload(files)
        assert response.status_code == 202, response.text
        return self.wait(response.json()["lote"])["itens"]


class System(ExitStack):
    """`api` and `workers` are `Breakable`. `client` carries the token, and `anonymous` nothing."""

    def __init__(self, env, folder, *, workers=1):
        super().__init__()
        self.env = env
        self.database_url = env["DATASOURCES_DEFAULT_URL"]
        self.token = env["BI_COMERCIAL_XLS_API_TOKEN"]
        self.folder = folder
        self.processes = []
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.workers = []
            for _ in range(workers):
                self.add_worker()
            self.api = self.add_api()
            on_failure.pop_all()
        self.url = self.api.url
        self.client = self.enter_context(Client(self.url, self.token))
        self.anonymous = self.enter_context(httpx.Client(base_url=self.url, timeout=90, trust_env=False))
        self.upload, self.wait, self.load = self.client.upload, self.client.wait, self.client.load

    def add_api(self, **variables):
        port = ports.reserve(self)
        api = self._start("serve", {"PORT": str(port), **variables}, ready=lambda: ports.listening(port))
        api.url = f"http://{ports.HOST}:{port}"
        return api

    def add_worker(self, **variables):
        self.workers.append(self._start("worker", variables))
        return self.workers[-1]

    def cli(self, *arguments, **options):
        return cli(*arguments, env=self.env, **options)

    def sql(self, statement, parameters=None):
        """The rows, as tuples."""
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else []

    def logs(self):
        return "\n".join(process.log.read_text() for process in self.processes)

    def _start(self, command, variables, **options):
        log = self.folder / f"{command}-{len(self.processes)}.log"
        env = MACHINE | self.env | variables
        process = Breakable(Daemon(command, [*COMMAND, command], log, options={"env": env}, **options))
        self.processes.append(process)
        self.callback(self._end, process)
        process.start()
        return process

    @staticmethod
    def _end(process):
        if process.running:
            process.kill()
        process.stop()
        print(f"--- {process.log}\n{process.log.read_text()[-6000:]}")  # pytest shows it when a test fails.
