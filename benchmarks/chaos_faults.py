"""What the fault run does to the processes that it started. Each fault heals before it returns."""

import time
from contextlib import suppress

import psutil
import redis

from domain.attempts import LEASE


def killed(target, chance):
    """Only the process itself: a worker's children must follow it unaided."""
    target.process.kill()
    target.process.wait()
    time.sleep(chance.uniform(0, 2))
    target.start()


def paused(target, chance):
    with target.paused():
        time.sleep(chance.choice([0.5, 3, LEASE + 3]))


def crashed(target, chance):
    with target.killed():
        time.sleep(chance.uniform(0, 3))


def child_killed(worker, chance):
    with suppress(psutil.NoSuchProcess, IndexError):
        _busy_child(worker, chance).kill()


def child_paused(worker, chance):
    """It is never resumed: its parent must replace it."""
    with suppress(psutil.NoSuchProcess, IndexError):
        _busy_child(worker, chance).suspend()


def flushed(target, _chance):
    with redis.Redis.from_url(target.url(0)) as client:
        client.flushall()


def late_riser(worker, garage, _chance):
    """Freezes a worker between a claim and its transaction, until another has done the job.

    There is no session for recovery to end, and the children wake before the parent can stop them, so only the
    claim check stands between the stale job and the tables.
    """
    with garage.paused():
        time.sleep(0.7)
        worker.pause()
    time.sleep(LEASE + 4)
    for child in worker.family()[1:]:
        child.resume()
    time.sleep(2)
    worker.resume()


def _busy_child(worker, chance):
    deadline = time.monotonic() + 1
    children = worker.family()[1:]
    while time.monotonic() < deadline:
        if busy := [child for child in children if child.status() == psutil.STATUS_RUNNING]:
            return chance.choice(busy)
        time.sleep(0.005)
    return chance.choice(children)


def menu(services, apis, workers):
    """Each entry is a name, a weight, the fault, and the candidates for each of its targets."""
    return [
        ("worker SIGKILL", 3, killed, [workers]),
        ("worker SIGSTOP", 2, paused, [workers]),
        ("worker SIGSTOP, woken late", 2, late_riser, [workers, [services.garage]]),
        ("child SIGKILL", 3, child_killed, [workers]),
        ("child SIGSTOP", 3, child_paused, [workers]),
        ("API SIGKILL", 1.5, killed, [apis]),
        ("API SIGSTOP", 1, paused, [apis]),
        ("Redis flushed", 0.7, flushed, [[services.redis]]),
        ("Redis killed", 0.7, crashed, [[services.redis]]),
        ("PostgreSQL crashed", 0.7, crashed, [[services.postgres]]),
        ("Garage killed", 1, crashed, [[services.garage]]),
    ]
