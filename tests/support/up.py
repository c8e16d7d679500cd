"""A real `bi-comercial up`."""

import os
import re
import subprocess
from contextlib import contextmanager

import psutil

from tests.support.faults import alive
from tests.support.system import COMMAND, MACHINE, Client
from tests.support.waiting import eventually


class Up:
    def __init__(self, process, log, data):
        self.process = process
        self._log = log
        eventually(lambda: "Pronto." in self.output or process.poll() is not None, within=240)
        assert process.poll() is None, self.output
        self.env = dict(line.split("=", 1) for line in (data / "env").read_text().splitlines())

    @property
    def output(self):
        return self._log.read_text()

    def printed(self, label):
        return re.search(rf"^{label}: (\S+)$", self.output, re.MULTILINE)[1]

    def client(self):
        return Client(self.printed("Endereço"), self.printed("Token"))

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def end(self, number):
        """Signals its process group, as a terminal does. Returns its status once all that it started is gone."""
        started = self.descendants()
        os.killpg(self.process.pid, number)
        status = self.process.wait(90)
        eventually(lambda: not any(map(alive, started)), within=30)
        return status


@contextmanager
def up(data, *arguments, env, command=COMMAND):
    log = data.with_suffix(".out")
    with (
        log.open("w") as out,
        subprocess.Popen(
            [*command, "up", "--data", data, *arguments],
            env=MACHINE | env,
            cwd=data.parent,
            stdout=out,
            stderr=out,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Up(process, log, data)
        finally:
            process.terminate()
