"""Wires the settings, the database, the archive, and the use cases that receive and report on uploads."""

from collections.abc import Iterator

from dishka import Provider, Scope

from adapters.clock import SystemClock
from adapters.garage import Garage
from adapters.postgres.database import Database
from adapters.postgres.vault import PostgresVault
from application.archive import Archive
from application.ports.clock import Clock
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


provider.provide_all(database, archive)
