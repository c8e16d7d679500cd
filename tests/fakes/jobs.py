"""The queue, the runner and the hint, in memory."""

import datetime as dt
import threading
import time
import uuid
from dataclasses import dataclass

from application.ports.jobs import Failures, Lapse
from domain.attempts import LEASE, Interrupted, Setback
from domain.errors import Unavailable
from domain.job import Claim, Outcome
from domain.layouts import PROFILES
from domain.processamento import Status
from domain.tipo import TipoArquivo


@dataclass
class _Job:
    id: int
    tipo: TipoArquivo
    status: Status = Status.PENDENTE
    claim: Claim | None = None
    renewed: float = 0
    not_before: float = 0
    failures: Failures = Failures()  # noqa: RUF009  It is frozen.


class FakeJobs:
    """Beyond the port: `add`, `status`, `age`, and `down` for an outage."""

    def __init__(self):
        self.down = False
        self._jobs = {}

    def add(self, tipo=TipoArquivo.RELATORIO18):
        number = len(self._jobs) + 1
        self._jobs[number] = _Job(number, tipo)
        return number

    def status(self, processamento_id):
        return self._jobs[processamento_id].status

    def age(self, seconds):
        """As if that much time had passed."""
        for job in self._jobs.values():
            job.renewed -= seconds
            job.not_before -= seconds

    def claim(self):
        closed = {PROFILES[job.tipo].lane for job in self._all() if job.claim}
        for job in self._all():
            if job.status is Status.PENDENTE and (lane := PROFILES[job.tipo].lane) not in closed:
                if job.not_before <= time.time():
                    job.status, job.renewed, job.claim = Status.PROCESSANDO, time.time(), a_claim(job.id, job.tipo)
                    return job.claim
                closed.add(lane)
        return None

    def renew(self, claims):
        standing = [job for job in self._all() if job.claim in claims]
        for job in standing:
            job.renewed = time.time()
        return {job.claim.token for job in standing}

    def lapsed(self):
        silences = [(job.claim, time.time() - job.renewed) for job in self._all() if job.claim]
        return [Lapse(claim, silence, server_restarted=False) for claim, silence in silences if silence > LEASE]

    def failures(self, claim):
        return next(job.failures for job in self._all() if job.id == claim.processamento_id)

    def release(self, claim, setback, delay=0):
        for job in self._all():
            if job.claim == claim:
                outages = job.failures.outages + 1 if setback is Setback.OUTAGE else 0
                job.failures = Failures(job.failures.attempts + setback.is_attempt, outages)
                job.status, job.claim, job.not_before = Status.PENDENTE, None, time.time() + delay

    def abandon(self, claim, outcome):
        for job in self._all():
            if job.claim == claim:
                job.status, job.claim = outcome.status, None

    def _all(self):
        if self.down:
            raise Unavailable("PostgreSQL")
        return list(self._jobs.values())


def a_claim(processamento_id=1, tipo=TipoArquivo.RELATORIO18, autor="SISTEMA"):
    return Claim(
        processamento_id=processamento_id,
        token=uuid.uuid4(),
        lote=uuid.uuid4(),
        tipo=tipo,
        ordem=processamento_id,
        ordem_lote=0,
        enfileirado_em=dt.datetime.now(dt.UTC),
        autor=autor,
    )


class FakeRunner:
    """A job runs until `proceed` is set, and then ends as `load` says."""

    def __init__(self, load=lambda claim: Outcome(status=Status.SUCESSO)):
        self.proceed = threading.Event()
        self._load = load

    def warm(self):
        """It is always warm."""

    def run(self, claim, cancelled):
        while not self.proceed.wait(0.001):
            if setback := cancelled():
                raise Interrupted(setback)
        return self._load(claim)
