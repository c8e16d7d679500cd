"""Wires the queue, the children that run the loads, Telegram, and what an operator watches."""

import sys
from collections.abc import Iterator
from contextlib import closing

from dishka import AnyOf, Provider, Scope

from adapters import arq_queue
from adapters.child_runner import Caps, ChildRunner
from adapters.postgres.jobs import PostgresJobs
from adapters.postgres.operation import PostgresOperation
from adapters.postgres.outbox import PostgresOutbox
from adapters.telegram import Telegram
from application.archive import Archive
from application.dispatch import Dispatch
from application.notify import Notify
from application.nuke import Nuke
from application.ports.installation import Installation
from application.ports.jobs import Hints, Jobs, Runner, Waker
from application.ports.notices import Outbox
from application.queries.operation import Operation
from application.readiness import CheckReadiness
from application.recover import Recover
from entrypoints.settings import Settings

CHILD = (sys.executable, "-P", "-m", "entrypoints.container.child")


def waker(settings: Settings) -> Iterator[Waker]:
    with closing(arq_queue.ArqWaker(settings.redis_url)) as waker:
        yield waker


def hints(settings: Settings) -> Hints:
    return arq_queue.ArqHints(settings.redis_url)


def runner(settings: Settings) -> Iterator[Runner]:
    caps = Caps(settings.processamento_memoria_mb * 2**20, settings.processamento_timeout_s)
    with closing(ChildRunner(CHILD, settings.processamento_concorrencia, caps)) as runner:
        yield runner


def dispatch(settings: Settings, jobs: Jobs, runner: Runner) -> Dispatch:
    return Dispatch(jobs, runner, settings.processamento_concorrencia)


def recover(jobs: Jobs) -> Recover:
    return Recover(jobs)


def notify(settings: Settings, outbox: Outbox) -> Notify:
    token = settings.telegram_bot_token
    telegram = Telegram(settings.telegram_api_url, token, settings.telegram_chat_id) if token else None
    return Notify(outbox, telegram, settings.public_url)


def readiness(settings: Settings, postgres: PostgresOperation, archive: Archive) -> CheckReadiness:
    return CheckReadiness(postgres.ping, lambda: arq_queue.ping(settings.redis_url), archive)


provider = Provider(scope=Scope.APP)
provider.provide(PostgresJobs, provides=Jobs)
provider.provide(PostgresOutbox, provides=Outbox)
provider.provide(PostgresOperation, provides=AnyOf[PostgresOperation, Operation, Installation])
provider.provide_all(Nuke, waker, hints, runner, dispatch, recover, notify, readiness)
