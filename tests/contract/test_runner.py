import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing

import psutil
import pytest

from adapters import child_runner
from adapters.child_runner import WAITING_REHEARSALS, Caps, ChildRunner
from domain.attempts import Interrupted, Setback
from domain.errors import Unavailable
from domain.processamento import Status
from domain.tipo import TipoArquivo
from tests.fakes.jobs import FakeRunner, a_claim
from tests.support import scripted_child
from tests.support.faults import alive
from tests.support.waiting import eventually

SCRIPTED = (sys.executable, "-P", scripted_child.__file__)


@pytest.fixture
def children():
    with ExitStack() as runners:
        yield lambda slots=1, seconds=60, command=SCRIPTED: runners.enter_context(
            closing(ChildRunner(command, slots, Caps(200 * 2**20, seconds)))
        )


@pytest.fixture(params=["fake", "child"])
def runner(request, children):
    return FakeRunner() if request.param == "fake" else children()


def run(runner, script, cancelled=lambda: None):
    """The outcome, or the setback."""
    try:
        return runner.run(a_claim(autor=script), cancelled)
    except Interrupted as interrupted:
        return interrupted.setback


def child_of(runner):
    return psutil.Process(run(runner, "work").registros_processados)


def rehearse(runner, script):
    return runner.rehearse(TipoArquivo.META, io.BytesIO(script.encode()))


def test_a_job_gives_its_outcome(runner):
    getattr(runner, "proceed", threading.Event()).set()
    runner.warm()
    assert run(runner, "work").status is Status.SUCESSO


def test_a_job_stops_when_it_is_cancelled(runner):
    assert run(runner, "hang", lambda: Setback.SHUTDOWN) is Setback.SHUTDOWN


def test_an_error_costs_no_child(children):
    runner = children()
    child = child_of(runner)
    assert [run(runner, script) for script in ("outage", "lost", "bug")] == [
        Setback.OUTAGE,
        Setback.LAPSE,
        Setback.CRASH,
    ]
    assert child_of(runner) == child


@pytest.mark.parametrize(
    ("script", "seconds", "setback"),
    [
        ("abort", 60, Setback.CRASH),
        ("eat", 60, Setback.MEMORY),
        ("hang", 1, Setback.TIMEOUT),
        ("pause", 60, Setback.LAPSE),
    ],
)
def test_a_child_that_goes_wrong_is_ended_and_replaced(children, monkeypatch, script, seconds, setback):
    monkeypatch.setattr(child_runner, "LONGEST_PAUSE", 0.2)
    runner = children(seconds=seconds)
    child = child_of(runner)
    assert run(runner, script) is setback
    assert not alive(child)
    assert child_of(runner) != child


def test_memory_that_is_reserved_and_never_used_does_not_count(children):
    assert run(children(), "reserve").status is Status.SUCESSO


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_what_befalls_an_idle_child_costs_no_attempt(children, fault):
    runner = children()
    child = child_of(runner)
    getattr(child, fault)()
    eventually(lambda: child.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED))
    assert child_of(runner) != child


def test_a_child_that_cannot_start_is_not_the_workbook_s_fault(children):
    assert run(children(command=(sys.executable, "-c", "")), "work") is Setback.OUTAGE


def test_a_crash_hurts_no_neighbour(children):
    runner, done = children(slots=2), threading.Event()
    with ThreadPoolExecutor(1) as threads:
        neighbour = threads.submit(run, runner, "hang", lambda: Setback.SHUTDOWN if done.is_set() else None)
        assert run(runner, "abort") is Setback.CRASH
        done.set()
    assert neighbour.result() is Setback.SHUTDOWN


def test_a_dry_run_gets_the_content_and_is_capped_too(children):
    runner = children()
    assert rehearse(runner, "these bytes").log == ["these bytes"]
    capped = rehearse(runner, "eat")
    assert (capped.status, capped.erro_codigo) == (Status.ERRO, "falha_interna")
    assert "memória" in capped.erro_mensagem
    with pytest.raises(Unavailable):
        rehearse(runner, "outage")


def test_dry_runs_past_the_waiting_line_are_refused(children):
    runner, busy, done = children(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(WAITING_REHEARSALS + 3) as threads:
        threads.submit(run, runner, "hang", lambda: busy.set() or (Setback.SHUTDOWN if done.is_set() else None))
        busy.wait()
        rehearsals = [threads.submit(rehearse, runner, "work") for _ in range(WAITING_REHEARSALS + 2)]
        refused = next(as_completed(rehearsals))
        done.set()
    assert isinstance(refused.exception(), Unavailable)
    assert {rehearsal.result().status for rehearsal in rehearsals if rehearsal is not refused} == {Status.SUCESSO}
