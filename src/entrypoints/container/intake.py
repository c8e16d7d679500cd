"""Wires the settings, the database, the archive, and the use cases that receive and report on uploads."""

from collections.abc import Iterator

from dishka import Provider, Scope

from adapters.clock import SystemClock
from adapters.garage import Garage
from adapters.postgres.database import Database
from adapters.postgres.lote_events import PostgresLoteEvents
from adapters.postgres.lotes import PostgresLotes
from adapters.postgres.uploads import PostgresUploads
from adapters.postgres.vault import PostgresVault
from application.archive import Archive
from application.ports.clock import Clock
from application.ports.jobs import Waker
from application.ports.lotes import Lotes
from application.queries.uploads import LoteEvents, Uploads
from application.receive import ReceiveLote
from application.rehearse import RehearseLote
from application.report import ReportProblems
from application.reprocess import Reprocess
from application.sort import SortUpload
from entrypoints.settings import Settings

provider = Provider(scope=Scope.APP)
provider.from_context(Settings)
provider.provide(SystemClock, provides=Clock)


def database(settings: Settings) -> Iterator[Database]:
    pool = Database(settings.database_url)
    yield pool
    pool.close()


def archive(settings: Settings, database: Database, clock: Clock) -> Archive:
    objects = None
    if settings.garage_access_key:
        objects = Garage(
            settings.garage_endpoint,
            settings.garage_region,
            settings.garage_bucket,
            settings.garage_access_key,
            settings.garage_secret_key,
            create_bucket=settings.garage_criar_bucket,
        )
    return Archive(settings.s3_file_storage, PostgresVault(database), objects, clock)


def lote_events(database: Database) -> Iterator[LoteEvents]:
    events = PostgresLoteEvents(database)
    yield events
    events.close()


def reprocess(settings: Settings, lotes: Lotes, waker: Waker) -> Reprocess:
    return Reprocess(lotes, waker, dev=settings.dev)


provider.provide(PostgresLotes, provides=Lotes)
provider.provide(PostgresUploads, provides=Uploads)
provider.provide_all(database, archive, lote_events, reprocess, SortUpload, ReceiveLote, RehearseLote, ReportProblems)
