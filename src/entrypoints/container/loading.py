"""Wires the load and its undo."""

from dishka import Provider, Scope

from adapters.postgres.warehouse import PostgresWarehouse
from adapters.workbooks import CalamineWorkbooks
from application.load import LoadWorkbook
from application.ports.clock import Clock
from application.ports.mappings import Mappings
from application.ports.warehouse import Warehouse
from application.ports.workbooks import Workbooks
from application.undo import UndoUpload
from entrypoints.settings import Settings

provider = Provider(scope=Scope.APP)
provider.provide(PostgresWarehouse, provides=Warehouse)
provider.provide(UndoUpload)


@provider.provide
def workbooks() -> Workbooks:
    return CalamineWorkbooks()


@provider.provide
def load(warehouse: Warehouse, reader: Workbooks, mappings: Mappings, clock: Clock, settings: Settings) -> LoadWorkbook:
    return LoadWorkbook(warehouse, reader, mappings, clock, settings.data_minima)
