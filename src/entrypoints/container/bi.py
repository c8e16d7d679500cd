"""Wires the read API."""

from collections.abc import Iterator
from contextlib import closing

from dishka import Provider, Scope

from adapters.postgres.bi.changes import PostgresChanges
from adapters.postgres.bi.coverage import PostgresCoverage
from adapters.postgres.bi.summary import PostgresSummaries
from adapters.postgres.bi.tables import PostgresTables
from adapters.postgres.database import Database
from application.export import ExportWorkbook
from application.gaps import FindGaps
from application.queries.changes import Changes
from application.queries.coverage import Coverage
from application.queries.summary import Summaries
from application.queries.tables import Tables

EXPORTS_AT_ONCE = 6

provider = Provider(scope=Scope.APP)
provider.provide(PostgresChanges, provides=Changes)
provider.provide(PostgresSummaries, provides=Summaries)
provider.provide(PostgresCoverage, provides=Coverage)
provider.provide(ExportWorkbook)
provider.provide(FindGaps)


@provider.provide
def tables(database: Database) -> Iterator[Tables]:
    with closing(Database(database.url, size=EXPORTS_AT_ONCE)) as exports:
        yield PostgresTables(database, exports)
