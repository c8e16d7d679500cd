"""What every measurement shares: real services, fresh systems on them, and the rows of the table."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.services import SharedServices
from tests.support.system import System


@dataclass
class Figure:
    measure: str
    service: str
    against: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {self.measure} | {self.service} | {self.against} | {self.result} | {self.target} | {verdict} |"


HEADER = "| measure | service | against | result | target | |\n| --- | --- | --- | --- | --- | --- |"


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.5 else f"{value * 1000:.{0 if value >= 0.01 else 1}f} ms"


def megabytes(value: float) -> str:
    return f"{value:.0f} MB"


def faster(measure: str, ours: float, theirs: float, target: float) -> Figure:
    ratio = theirs / ours
    return Figure(measure, seconds(ours), seconds(theirs), f"{ratio:.2f}x faster", f"{target:g}x", ratio >= target)


def at_most(measure: str, ours: float, base: float, target: float, unit: Callable[[float], str] = seconds) -> Figure:
    ratio = ours / base
    return Figure(measure, unit(ours), unit(base), f"{ratio:.2f}x", f"at most {target:g}x", ratio <= target)


@dataclass
class Bench:
    services: SharedServices
    folder: Path
    """For workbooks, which are written once."""
    rounds: int
    scale: float
    """Shrinks every size, to try the benchmark itself."""

    def size(self, full: int) -> int:
        return max(50, round(full * self.scale))

    def medians(self, one_round: Callable[[], dict[str, float]]) -> dict[str, float]:
        rounds = [one_round() for _ in range(self.rounds)]
        return {name: statistics.median(result[name] for result in rounds) for name in rounds[0]}

    @contextmanager
    def system(self, **variables: str) -> Iterator[System]:
        """An API and a worker with the default settings, idle, on a new database."""
        with (
            self.services.database() as url,
            self.services.environment(url) as env,
            tempfile.TemporaryDirectory() as logs,
        ):
            system = System(env | variables, Path(logs))
            try:
                _settle(psutil.Process(system.workers[0].process.pid))
                yield system
            finally:
                with redirect_stdout(None):
                    system.close()


def _settle(worker: psutil.Process) -> None:
    """Waits for its children to have started, as the peers' imports are left out too."""
    before = None
    while True:
        family = [worker, *worker.children()]
        spent = sum(sum(process.cpu_times()[:2]) for process in family)
        if len(family) > 1 and before is not None and spent - before < 0.03:
            return
        before = spent
        time.sleep(0.3)
