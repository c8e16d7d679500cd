"""The receiving of lotes, in memory. Beyond the port: `rows`, by checksum, and `accepted`."""

from contextlib import contextmanager
from uuid import uuid4

from domain.lote import Known
from domain.processamento import Status


class FakeLotes:
    def __init__(self):
        self.rows = {}
        self.accepted = []

    def next_id(self):
        return uuid4()

    def known(self, checksums):
        return {checksum: self.rows[checksum] for checksum in checksums if checksum in self.rows}

    @contextmanager
    def reception(self, checksums):
        reception = _Reception(dict(self.rows), checksums)
        yield reception
        self.rows = reception.rows
        self.accepted.append(reception.lote)


class _Reception:
    def __init__(self, rows, checksums):
        self.rows = rows
        self._checksums = checksums

    def known(self):
        return {checksum: row for checksum, row in self.rows.items() if checksum in self._checksums}

    def insert(self, lote, contents, *, with_bytes):
        self.lote = lote

    def enqueue(self, lote, objects, autor):
        for item in lote.items:
            if not item.duplicado:
                before = self.rows.get(item.planilha.checksum)
                id = before.id if before else len(self.rows) + 1
                self.rows[item.planilha.checksum] = Known(id, item.tipo, Status.PENDENTE)
        return {checksum: row.id for checksum, row in self.known().items()}
