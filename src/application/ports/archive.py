"""The two places where a workbook's bytes can be."""

import datetime as dt
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol
from uuid import UUID

from msgspec import Struct

from application.content import Content


class Location(Struct, frozen=True):
    bucket: str
    key: str


class Copies(Struct, frozen=True):
    """Where the record says that one workbook is."""

    id: int
    checksum: str
    received: dt.date
    in_postgres: bool
    in_garage: Location | None


class Census(NamedTuple):
    total: int
    only_postgres: int
    only_garage: int


class Objects(Protocol):
    """Garage. Each method raises `Unavailable` within seconds if it is dead or frozen."""

    @property
    def bucket(self) -> str:
        """The one that new objects go to."""

    def put(self, location: Location, content: Content) -> None: ...

    def get(self, location: Location) -> Iterator[bytes]:
        """Lazy. Nothing, if it is missing."""

    def delete(self, location: Location) -> None: ...

    def check(self) -> None:
        """Returns if the bucket can be reached."""


class Vault(Protocol):
    """PostgreSQL: the record of the copies, and the bytes that it holds itself."""

    def copies(self, processamento_id: int) -> Copies | None: ...

    def single(self) -> Iterator[Copies]:
        """The workbooks that are on one side only, oldest first."""

    def held(self) -> Iterator[Copies]:
        """The workbooks that are in PostgreSQL, oldest first."""

    def locations(self) -> list[Location]:
        """Every object on record."""

    def census(self) -> Census: ...

    def read(self, processamento_id: int) -> Iterator[bytes]:
        """Lazy. Nothing, if it is missing."""

    def write(self, processamento_id: int, content: Content) -> None: ...

    def erase(self, processamento_id: int) -> None:
        """Does nothing unless an object is on record."""

    def record(self, processamento_id: int, location: Location) -> None: ...

    def announce(self, lote: UUID, objects: dict[str, Location]) -> None:
        """Notes, by checksum, the objects that a lote is about to write. The lote's commit clears the note."""

    def abandoned(self, lote: UUID | None) -> AbstractContextManager[list[Location]]:
        """The objects that this lote, or any that is long over, announced and that no workbook has come to own.

        No lote can take their checksums until the block ends; the notes are then cleared, unless it raised.
        """
