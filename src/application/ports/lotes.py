"""Where lotes are recorded."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Protocol
from uuid import UUID

from application.content import Content
from application.ports.archive import Location
from domain.lote import Known, Lote
from domain.processamento import Transition


class Reception(Protocol):
    """One lote's transaction. It commits when its block ends, and until then no other lote has its checksums."""

    def known(self) -> dict[str, Known]: ...

    def insert(self, lote: Lote, contents: Mapping[str, Content], *, with_bytes: bool) -> None:
        """The lote and its new workbooks. It may be slow, and holds up no other lote."""

    def enqueue(self, lote: Lote, objects: Mapping[str, Location], autor: str) -> dict[str, int]:
        """Last: takes the lote's place in the order of receipt. Returns the ids, by checksum."""


class Lotes(Protocol):
    def next_id(self) -> UUID: ...

    def known(self, checksums: Collection[str]) -> dict[str, Known]: ...

    def reception(self, checksums: Collection[str]) -> AbstractContextManager[Reception]: ...

    def requeue(self, which: int | UUID | None, transition: Transition, autor: str) -> int | None:
        """One processamento, a lote's, or all. Returns how many moved, or `None` if there is no such thing."""
