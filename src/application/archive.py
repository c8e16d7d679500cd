"""Keeps the workbooks and gives them back. The one place that acts on the storage mode."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from enum import IntEnum, auto
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO
from uuid import UUID

from msgspec import Struct

from application.content import Content, spool
from application.ports.archive import Copies, Location, Objects, Vault
from application.ports.clock import Clock
from domain.errors import Codigo, Refusal, Unavailable
from domain.storage import StorageMode, object_key

log = logging.getLogger(__name__)

type Insert = Callable[[bool], None]
"""Writes a lote's new rows, with their bytes or without."""

type Keep = Callable[[Sequence[Content], Insert], dict[str, Location]]
"""Makes new workbooks durable, and says by checksum which went to Garage."""


class Stranded(Exception):
    """Some workbooks are only in Garage, and there are no keys to read them."""


class Corrupt(Exception):
    """A copy is missing, or does not have the workbook's SHA-256."""


class StorageState(Struct, frozen=True, kw_only=True):
    mode: StorageMode
    workbooks: int
    missing_in_postgres: int
    """Copies that the mode wants and that have not been made."""
    missing_in_garage: int


class _Side(IntEnum):
    POSTGRES = auto()
    GARAGE = auto()


class Archive:
    def __init__(self, mode: StorageMode, vault: Vault, objects: Objects | None, clock: Clock) -> None:
        self._mode = mode
        self._vault = vault
        self._objects = objects
        self._clock = clock

    def check_reach(self) -> None:
        """Raises `Stranded` if this process could not read every workbook."""
        if self._objects is None and (count := self._vault.census().only_garage):
            raise Stranded(f"GARAGE_ACCESS_KEY is required while workbooks are only in Garage ({count} are)")

    @contextmanager
    def receiving(self, lote: UUID, contents: Sequence[Content]) -> Iterator[Keep]:
        """Surrounds the transaction of a lote that may have to keep `contents`, so that a failure leaves no object."""
        today = self._clock.today()
        planned = {
            content.checksum: Location(self._garage.bucket, object_key(content.checksum, today))
            for content in contents
            if self._mode.writes_garage
        }
        if planned:
            self._vault.announce(lote, planned)
        try:
            yield lambda new, insert: self._keep(new, insert, planned)
        except Exception:
            if planned:
                # What failed may be frozen, and the reply must not wait for it twice. The backfill sweeps what is left.
                sweeper = Thread(target=self._sweep, args=[lote], daemon=True)
                sweeper.start()
                sweeper.join(timeout=1)
            raise

    def _keep(self, contents: Sequence[Content], insert: Insert, planned: dict[str, Location]) -> dict[str, Location]:
        """Writes to both sides at once."""
        stored: dict[str, Location] = {}
        failed = Event()

        def put(content: Content) -> None:
            # After one failure the rest are not tried: each would wait for its own time-out.
            if content.checksum in planned and not failed.is_set():
                try:
                    self._garage.put(planned[content.checksum], content)
                    stored[content.checksum] = planned[content.checksum]
                except Unavailable as error:
                    failed.set()
                    if not self._mode.writes_postgres:
                        raise
                    log.warning("Garage is unavailable, so the backfill will make this copy: %r", error.__cause__)

        with ThreadPoolExecutor(8) as threads:
            puts = threads.map(put, contents)
            try:
                insert(self._mode.writes_postgres)
                list(puts)
            finally:
                failed.set()
        return stored

    @contextmanager
    def fetch(self, processamento_id: int) -> Iterator[IO[bytes]]:
        """The workbook in a temporary file, its SHA-256 checked.

        Raises `Unavailable` if a side that may have it is down, and `Refusal` if it is unknown or no copy is sound.
        """
        with TemporaryFile() as file:
            tried = None
            # The backfill may move it between the look-up and the read.
            while (copies := self._vault.copies(processamento_id)) and copies != tried:
                if self._read(tried := copies, file):
                    file.seek(0)
                    yield file
                    return
        detail = (
            "A cópia guardada da planilha se perdeu. Envie-a de novo." if copies else "Processamento não encontrado."
        )
        raise Refusal(Codigo.NAO_ENCONTRADO, detail)

    def mend(self, contents: Mapping[int, Content]) -> None:
        """Writes anew, as far as the services allow, the copies of known workbooks that were sent again."""
        with suppress(Unavailable):
            for processamento_id, content in contents.items():
                if copies := self._vault.copies(processamento_id):
                    self._mend(copies, content, list(_Side))

    def backfill(self) -> int:
        """One pass. Returns how many workbooks it copied or moved; raises `Unavailable` if a side is down."""
        if not self._mode.writes_garage:
            return 0
        self._garage.check()
        self._sweep(None)
        done = 0
        for copies in self._vault.single() if self._mode.writes_postgres else self._vault.held():
            try:
                if self._vault.copies(copies.id) == copies:  # Else another worker has got there first.
                    self._fill(copies)
                    done += 1
            except Exception:
                log.exception("the backfill skipped a workbook", extra={"processamento": copies.id})
                self._garage.check()
        return done

    def _fill(self, copies: Copies) -> None:
        with TemporaryFile() as file:
            if not (content := self._read(copies, file)):
                raise Corrupt
            if not copies.in_postgres:
                self._vault.write(copies.id, content)
                return
            location = copies.in_garage or self._to_garage(copies, content)
            if not self._mode.writes_postgres:
                if spool(self._garage.get(location), file).checksum != copies.checksum:
                    raise Corrupt
                self._vault.erase(copies.id)

    def _read(self, copies: Copies, file: IO[bytes]) -> Content | None:
        """The first sound copy, with which it replaces one that is not."""
        sides = {}
        if copies.in_postgres:
            sides[_Side.POSTGRES] = self._vault.read(copies.id)
        if copies.in_garage and self._objects:
            sides[_Side.GARAGE] = self._objects.get(copies.in_garage)
        outage, unsound = None, list[_Side]()
        for side in sorted(sides, reverse=self._mode.writes_garage):
            file.truncate(0)
            try:
                content = spool(sides[side], file)
            except Unavailable as error:
                outage = error
                continue
            if content.checksum == copies.checksum:
                with suppress(Unavailable):
                    self._mend(copies, content, unsound)
                return content
            log.error("the copy in %s is missing or corrupt", side.name, extra={"processamento": copies.id})
            unsound.append(side)
        if outage:
            raise outage
        if copies.in_garage and not self._objects:
            raise Unavailable("Garage")
        return None

    def _mend(self, copies: Copies, content: Content, sides: Sequence[_Side]) -> None:
        if _Side.POSTGRES in sides and self._mode.writes_postgres:
            self._vault.write(copies.id, content)
        if _Side.GARAGE in sides and self._mode.writes_garage:
            self._to_garage(copies, content)

    def _to_garage(self, copies: Copies, content: Content) -> Location:
        location = copies.in_garage or Location(self._garage.bucket, object_key(copies.checksum, copies.received))
        self._garage.put(location, content)
        self._vault.record(copies.id, location)
        return location

    def _sweep(self, lote: UUID | None) -> None:
        with suppress(Unavailable), self._vault.abandoned(lote) as locations:
            for location in locations:
                self._garage.delete(location)

    def state(self) -> StorageState:
        """For the metrics and the administrator."""
        total, only_postgres, only_garage = self._vault.census()
        return StorageState(
            mode=self._mode,
            workbooks=total,
            missing_in_postgres=only_garage if self._mode.writes_postgres else 0,
            missing_in_garage=only_postgres if self._mode.writes_garage else 0,
        )

    def garage_is_up(self) -> bool | None:
        """`None` where the mode does not write to it."""
        if not self._mode.writes_garage:
            return None
        with suppress(Unavailable):
            self._garage.check()
            return True
        return False

    @property
    def needs_garage(self) -> bool:
        """Whether no upload can be accepted while Garage is down."""
        return not self._mode.writes_postgres

    def delete_objects(self) -> None:
        """Deletes from Garage every object that is on record, and no other."""
        if self._objects:
            self._sweep(None)
            for location in self._vault.locations():
                self._objects.delete(location)

    @property
    def _garage(self) -> Objects:
        assert self._objects, "the settings require keys in the modes that write to Garage"
        return self._objects
