"""What the fault run does to the processes that it started. Each fault heals before it returns."""

import signal
import time
from contextlib import suppress
from functools import partial

import psutil
import psycopg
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


def child_signalled(system, number, worker, chance):
    """A paused child is never resumed: its parent must replace it."""
    with suppress(psutil.NoSuchProcess, IndexError):
        _, child = loading(system, [worker]) or (worker, chance.choice(worker.family()[1:]))
        child.send_signal(number)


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


def loading(system, workers):
    """One of these workers and its child that is inside a load's transaction, if there is one within a second."""
    marked = "SELECT client_port FROM pg_stat_activity WHERE application_name LIKE 'bi-comercial %'"
    deadline = time.monotonic() + 1
    with suppress(psycopg.OperationalError, psutil.Error), psycopg.connect(system.database_url, autocommit=True) as db:
        owners = {
            (connection.laddr.port,): (worker, child)
            for worker in workers
            for child in worker.family()[1:]
            for connection in child.net_connections()
        }
        while time.monotonic() < deadline:
            for port in owners.keys() & db.execute(marked):
                return owners[port]
            time.sleep(0.003)
    return None


def menu(system, services, apis):
    """Each entry is a name, a weight, the fault, and the candidates for each of its targets."""
    workers = system.workers
    return [
        ("worker SIGKILL", 3, killed, [workers]),
        ("worker SIGSTOP", 2, paused, [workers]),
        ("worker SIGSTOP, woken late", 2, late_riser, [workers, [services.garage]]),
        ("child SIGKILL", 3, partial(child_signalled, system, signal.SIGKILL), [workers]),
        ("child SIGSTOP", 3, partial(child_signalled, system, signal.SIGSTOP), [workers]),
        ("API SIGKILL", 1.5, killed, [apis]),
        ("API SIGSTOP", 1, paused, [apis]),
        ("Redis flushed", 0.7, flushed, [[services.redis]]),
        ("Redis killed", 0.7, crashed, [[services.redis]]),
        ("PostgreSQL crashed", 0.7, crashed, [[services.postgres]]),
        ("Garage killed", 1, crashed, [[services.garage]]),
    ]
