"""What an upload did to the data tables."""

import datetime as dt
from typing import Protocol
from uuid import UUID

from msgspec import Struct

from application.queries.tables import ChangeKind, Row


class Change(Struct, frozen=True, rename="camel"):
    tabela: str
    tipo_alteracao: ChangeKind
    id: UUID
    chave: Row
    """The natural key."""
    antes: Row | None
    depois: Row | None
    """As this upload left it, whatever happened to the row since."""
    campos: list[str]
    """In an update, the columns that differ."""
    aplicada_em: dt.datetime
    desfeita_em: dt.datetime | None


class ChangePage(Struct, frozen=True, rename="camel"):
    itens: list[Change]
    proximo_cursor: str | None


class Changes(Protocol):
    def page(
        self,
        processamento_id: int,
        limit: int,
        cursor: str | None = None,
        *,
        table: str | None = None,
        kind: ChangeKind | None = None,
    ) -> ChangePage:
        """By run (newest first), table (main first), kind and key. `table` is a name in `DATA_TABLES`.

        Raises `Refusal` for an unknown upload, or a cursor that is not this list's.
        """
