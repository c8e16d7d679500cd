"""Breaks a process on purpose."""

import signal
from contextlib import contextmanager, suppress

import psutil

from tests.support.waiting import eventually


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Breakable:
    """A `Daemon` (`start`, `stop`, `running`, `process`, `log`) that can also be killed and frozen."""

    def __init__(self, daemon):
        self.daemon = daemon

    def __getattr__(self, name):
        return getattr(self.daemon, name)

    def family(self):
        """The process and its descendants."""
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)  # First, so that it starts no child that we would miss.
        self._signal_all(signal.SIGSTOP)

    def resume(self):
        self._signal_all(signal.SIGCONT)

    def kill(self):
        self.pause()
        victims = self._signal_all(signal.SIGKILL)
        eventually(lambda: not any(map(alive, victims)))
        self.process.wait()
        self.stop()

    def restart(self):
        self.stop()
        self.start()

    def heal(self):
        if self.running:
            self.resume()
        self.start()

    def paused(self):
        return self._after(self.pause)

    def stopped(self):
        return self._after(self.stop)

    def killed(self):
        return self._after(self.kill)

    @contextmanager
    def _after(self, fault):
        fault()
        try:
            yield
        finally:
            self.heal()

    def _signal_all(self, number):
        family = self.family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family
