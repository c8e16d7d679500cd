"""Where workbooks are kept."""

import datetime as dt
from enum import StrEnum


class StorageMode(StrEnum):
    PSQL = "PSQL"
    PSQL_GARAGE = "PSQL_GARAGE"
    GARAGE = "GARAGE"

    @property
    def writes_postgres(self) -> bool:
        return self is not StorageMode.GARAGE

    @property
    def writes_garage(self) -> bool:
        return self is not StorageMode.PSQL


def object_key(checksum: str, received: dt.date) -> str:
    return f"{received:%Y/%m}/{checksum}.xlsx"
