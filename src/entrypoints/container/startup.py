"""What `serve` and `worker` do before anything else."""

import logging

import psycopg
from psycopg.conninfo import conninfo_to_dict
from tenacity import Retrying, retry_if_exception_type, wait_exponential

from adapters.clock import SystemClock
from adapters.postgres.database import OPTIONS, Database
from adapters.postgres.migrate import migrate
from application.archive import Stranded
from domain.errors import Unavailable
from entrypoints.container.intake import archive
from entrypoints.settings import BadSetting, Settings

log = logging.getLogger(__name__)


def migrate_schema(settings: Settings) -> list[str]:
    """Returns the migrations applied. Raises `Unavailable`, or `BadSetting` for what waiting would not cure."""
    try:
        conninfo_to_dict(settings.database_url)
    except psycopg.ProgrammingError:
        raise BadSetting("DATASOURCES_DEFAULT_URL is not an address that PostgreSQL's client accepts") from None
    try:
        with psycopg.connect(settings.database_url, **OPTIONS) as connection:
            return migrate(connection)
    except psycopg.OperationalError as error:
        # libpq gives no SQLSTATE for a refused connection.
        if "password authentication failed" in str(error) or "no password supplied" in str(error):
            raise BadSetting(
                "PostgreSQL refuses DATASOURCES_DEFAULT_USERNAME or DATASOURCES_DEFAULT_PASSWORD"
            ) from None
        if "FATAL" in str(error) and "does not exist" in str(error):
            raise BadSetting("DATASOURCES_DEFAULT_URL names a database or user that does not exist") from None
        raise Unavailable("PostgreSQL") from error


def prepare(settings: Settings) -> None:
    """Migrates, waiting for PostgreSQL as long as it takes. Raises `BadSetting`."""
    for attempt in Retrying(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_exponential(0.25, max=2),
        before_sleep=lambda _: log.warning("waiting for PostgreSQL at DATASOURCES_DEFAULT_URL"),
    ):
        with attempt:
            migrate_schema(settings)
            database = Database(settings.database_url)
            try:
                archive(settings, database, SystemClock()).check_reach()
            except Stranded as error:
                raise BadSetting(str(error)) from None
            finally:
                database.close()
