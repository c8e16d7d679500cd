"""Garage and PostgreSQL's side of the archive, in memory. Beyond the ports: their dictionaries, and `down`."""

import datetime as dt
from contextlib import contextmanager
from tempfile import TemporaryFile

from msgspec.structs import replace

from application.content import spool
from application.ports.archive import Census, Copies
from application.ports.clock import BUSINESS_ZONE, Clock
from domain.errors import Unavailable

RECEIVED = dt.date(2025, 9, 30)


@contextmanager
def content_of(data):
    with TemporaryFile() as file:
        spool([b"another workbook"], file)
        yield spool([data], file)


class FakeClock(Clock):
    def now(self):
        return dt.datetime.combine(RECEIVED, dt.time(23), BUSINESS_ZONE)


class FakeObjects:
    bucket = "planilhas"

    def __init__(self):
        self.stored = {}
        self.down = False

    def put(self, location, content):
        self.check()
        self.stored[location] = b"".join(content.chunks())

    def get(self, location):
        self.check()
        yield self.stored.get(location, b"")

    def delete(self, location):
        self.check()
        self.stored.pop(location, None)

    def check(self):
        if self.down:
            raise Unavailable("Garage")


class FakeVault:
    def __init__(self):
        self.stored = {}
        self._rows = {}
        self._announced = {}

    def add(self, checksum):
        id = len(self._rows) + 1
        self._rows[id] = Copies(id, checksum, RECEIVED, in_postgres=False, in_garage=None)
        return id

    def copies(self, id):
        return replace(self._rows[id], in_postgres=id in self.stored) if id in self._rows else None

    def single(self):
        return (each for each in map(self.copies, self._rows) if each.in_postgres != bool(each.in_garage))

    def held(self):
        return (each for each in map(self.copies, self._rows) if each.in_postgres)

    def locations(self):
        return [each.in_garage for each in self._rows.values() if each.in_garage]

    def census(self):
        sides = [bool(each.in_garage) for each in self.single()]
        return Census(len(self._rows), sides.count(False), sides.count(True))

    def read(self, id):
        yield self.stored.get(id, b"")

    def write(self, id, content):
        self.stored[id] = b"".join(content.chunks())

    def erase(self, id):
        if self._rows[id].in_garage:
            del self.stored[id]

    def record(self, id, location):
        self._rows[id] = replace(self._rows[id], in_garage=location)

    def announce(self, lote, objects):
        self._announced[lote] = objects

    @contextmanager
    def abandoned(self, lote):
        owned = {each.checksum for each in self._rows.values()}
        yield [location for checksum, location in self._announced.get(lote, {}).items() if checksum not in owned]
        self._announced.pop(lote, None)
