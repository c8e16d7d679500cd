import threading

import pytest

from application.dispatch import Dispatch
from application.ports.jobs import Failures
from application.recover import Recover, set_back
from domain.attempts import LEASE, Interrupted, Setback
from domain.errors import Unavailable
from domain.job import Outcome
from domain.processamento import Status
from domain.tipo import TipoArquivo as Tipo
from tests.fakes.jobs import FakeJobs, FakeRunner, a_claim


class World:
    def __init__(self):
        self.now = 0.0
        self.setback = None
        self.jobs = FakeJobs()
        self.runner = FakeRunner(self._load)
        self.dispatch = Dispatch(self.jobs, self.runner, slots=2, seconds=lambda: self.now)
        self.recover = Recover(self.jobs, seconds=lambda: self.now)
        self._ended = threading.Semaphore(0)

    def start(self, *tipos):
        started = [self.jobs.add(tipo) for tipo in tipos]
        self.dispatch.fill(self._ended.release)
        return started

    def one_ends(self, within=30):
        return self._ended.acquire(timeout=within)

    def wait(self, seconds):
        self.jobs.age(seconds)
        self.now += seconds

    def state(self, job):
        return self.jobs.status(job), self.jobs.failures(a_claim(job)).attempts

    def _load(self, claim):
        if self.setback:
            raise Interrupted(self.setback)
        self.jobs.abandon(claim, outcome := Outcome(status=Status.SUCESSO))
        return outcome


@pytest.fixture
def world():
    world = World()
    yield world
    world.runner.proceed.set()


def test_no_more_jobs_run_than_there_are_slots(world):
    jobs = world.start(Tipo.META, Tipo.TRR, Tipo.POSTOS)
    assert list(map(world.jobs.status, jobs)) == ["PROCESSANDO", "PROCESSANDO", "PENDENTE"]
    world.runner.proceed.set()
    assert world.one_ends()
    world.start()
    world.dispatch.drain(30)
    assert list(map(world.jobs.status, jobs)) == ["SUCESSO"] * 3


@pytest.mark.parametrize("setback", [Setback.CRASH, Setback.MEMORY, Setback.TIMEOUT, Setback.NO_COPY])
def test_the_third_attempt_ends_in_erro(world, setback):
    world.setback, job, seen = setback, world.jobs.add(), []
    world.runner.proceed.set()
    for _ in range(3):
        world.jobs.claim = _once(world.jobs)
        world.start()
        assert world.one_ends()
        seen.append(world.jobs.status(job))
    assert seen == ["PENDENTE", "PENDENTE", "ERRO"]


def _once(jobs):
    """A job that fails at once would be claimed again by the same call."""
    claims = iter([FakeJobs.claim(jobs), None])
    return lambda: next(claims)


def test_outages_are_waited_out_for_ever_with_a_growing_and_bounded_pause(world):
    job, pauses = world.jobs.add(), []
    claim = world.jobs.claim()
    for _ in range(6):
        set_back(world.jobs, claim, Setback.OUTAGE)
        pauses.append(0)
        while not (claim := world.jobs.claim()):
            world.wait(1)
            pauses[-1] += 1
    assert pauses == [1, 2, 4, 8, 8, 8]
    assert world.state(job) == ("PROCESSANDO", 0)


def test_a_renewed_job_runs_on_and_is_not_stolen(world):
    [job] = world.start(Tipo.META)
    for _ in range(5):
        world.wait(LEASE / 2)
        world.dispatch.renew()
        assert world.recover() == 0
    assert not world.one_ends(within=0.02)
    assert world.state(job) == ("PROCESSANDO", 0)


def test_a_job_whose_lease_cannot_be_renewed_stops_and_costs_no_attempt(world):
    [job] = world.start(Tipo.META)
    world.wait(LEASE + 1)
    assert world.one_ends()
    assert world.state(job) == ("PENDENTE", 0)


def test_draining_hands_back_what_does_not_end_in_time_and_claims_no_more(world):
    [job] = world.start(Tipo.META)
    world.dispatch.drain(0.01)
    world.start()
    assert world.state(job) == ("PENDENTE", 0)


def test_three_lost_claims_end_in_erro(world):
    job, seen = world.jobs.add(), []
    while world.jobs.claim():
        world.wait(LEASE + 1)
        assert world.recover() == 1
        seen.append(world.jobs.status(job))
    assert seen == ["PENDENTE", "PENDENTE", "ERRO"]


def test_a_lease_that_lapsed_in_an_outage_is_no_attempt_but_a_later_one_is(world):
    world.jobs.add()
    claim = world.jobs.claim()
    world.wait(5)
    world.jobs.down = True
    with pytest.raises(Unavailable):
        world.recover()
    world.jobs.down = False
    world.wait(LEASE)
    world.recover()
    assert world.jobs.failures(claim) == Failures(attempts=0, outages=1)
    world.wait(1)
    world.jobs.claim()
    world.wait(LEASE + 1)
    world.recover()
    assert world.jobs.failures(claim) == Failures(attempts=1, outages=0)
