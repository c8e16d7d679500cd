"""A program in the background, which cannot outlive the process that started it."""

import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

STARTUP_S = 120

# Leads the program's process group, and ends it when its own input closes. The kernel closes that
# when the owner dies, so it holds after a SIGKILL too.
TETHER = "trap '' HUP QUIT; read _; kill -s CONT 0; kill -s $0 0"


class LocalError(click.ClickException):
    """Something on this machine did not start. The message says what, and why."""


@dataclass
class Daemon:
    name: str
    command: Sequence[str | Path]
    log: Path
    ready: Callable[[], bool] = lambda: True
    options: dict[str, Any] = field(default_factory=dict)
    """More arguments for `Popen`."""
    stop_signal: signal.Signals = signal.SIGTERM
    abort_signal: signal.Signals = signal.SIGKILL
    grace_s: float = 30
    process: subprocess.Popen[bytes] = field(init=False)
    _tether: subprocess.Popen[bytes] | None = field(init=False, default=None)

    @property
    def running(self) -> bool:
        return self._tether is not None and self.process.poll() is None

    def start(self) -> None:
        """Returns once it is ready. Starting what is running does nothing."""
        self.spawn()
        deadline = time.monotonic() + STARTUP_S
        while not self.ready():
            if not self.running or time.monotonic() > deadline:
                self.stop()
                raise self.failure("não iniciou")
            time.sleep(0.02)

    def spawn(self) -> None:
        if self.running:
            return
        self.stop()
        abort = self.abort_signal.name.removeprefix("SIG")
        tether = subprocess.Popen(["/bin/sh", "-c", TETHER, abort], stdin=subprocess.PIPE, process_group=0)
        self.log.touch(mode=0o600)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=tether.pid, **self.options
            )
        self._tether = tether

    def stop(self) -> None:
        """Asks, waits for `grace_s`, then ends whatever is left of it and of its children."""
        if self._tether is None:
            return
        self.process.send_signal(self.stop_signal)
        self.process.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self.grace_s)
        self._tether.communicate()
        self.process.wait()
        self._tether = None

    def failure(self, what: str) -> LocalError:
        tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
        return LocalError(f"{self.name} {what}. O fim de {self.log}:\n{tail}")


def run(*command: str | Path, **options: Any) -> str:
    """Runs a set-up step to its end, and returns what it printed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise LocalError(f"{Path(command[0]).name} falhou:\n{done.stderr.strip()}")
    return str(done.stdout)
