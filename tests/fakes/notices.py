"""The outbox and the chat, in memory."""

import time
import uuid

from msgspec import structs

from application.ports.notices import Notice, Undelivered
from domain.errors import Unavailable
from domain.notice import Item
from domain.processamento import Status
from domain.tipo import TipoArquivo

LEASE = 20


class FakeOutbox:
    """Beyond the port: `owe`, `notified`, `age`, and `down` for an outage."""

    def __init__(self):
        self.down = False
        self._owed = {}
        self._notified = set()
        self._silence = self._taken_at = 0

    def owe(self):
        lote = uuid.uuid4()
        item = Item(nome_arquivo="planilha.xlsx", tipo=TipoArquivo.RELATORIO18, status=Status.SUCESSO)
        self._owed[lote] = (Notice(lote, [item], debts=[1], failures=0), 0)
        return lote

    def notified(self, lote):
        return lote in self._notified

    def age(self, seconds):
        self._owed = {lote: (notice, due - seconds) for lote, (notice, due) in self._owed.items()}
        self._silence -= seconds
        self._taken_at -= seconds

    def take(self):
        self._taken_at = time.time()
        for notice, due in self._owed.values():
            if max(due, self._silence) <= time.time():
                self._owed[notice.lote] = (notice, time.time() + LEASE)
                return notice
        return None

    def sent(self, notice):
        if self.down:
            raise Unavailable("PostgreSQL")
        del self._owed[notice.lote]
        self._notified.add(notice.lote)

    def defer(self, notice, delay, *, everything=False):
        self._owed[notice.lote] = (structs.replace(notice, failures=notice.failures + 1), time.time() + delay)
        if everything:
            self._silence = time.time() + delay

    def discard(self):
        if self._taken_at < time.time() - 86_400:
            self._owed.clear()


class FakeNotifier:
    def __init__(self):
        self.texts = []
        self._refusals = []

    def refuse(self, status, retry_after=None):
        self._refusals.append(Undelivered(f"HTTP {status}", retry_after))

    def send(self, text):
        if self._refusals:
            raise self._refusals.pop(0)
        self.texts.append(text)
