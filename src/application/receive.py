"""Accepts an upload as a lote: whole, durably, or not at all."""

import logging
from contextlib import nullcontext
from threading import Semaphore
from typing import IO
from uuid import UUID

from msgspec import Struct

from application.archive import Archive
from application.ports.jobs import Waker
from application.ports.lotes import Lotes
from application.sort import Sorted, SortUpload
from domain.lote import Descartado, Fate, Lote, itemize
from domain.processamento import Status
from domain.tipo import TipoArquivo

log = logging.getLogger(__name__)

_BIG = 8 * 1024 * 1024
_BIG_AT_ONCE = 8
"""Each holds a database connection while it is written, and everything else needs some too."""


class ReceivedItem(Struct, frozen=True, rename="camel", omit_defaults=True):
    id: int
    nome_arquivo: str
    tipo_arquivo: TipoArquivo
    status: Status
    duplicado: bool
    substituido_por: int | None = None


class Receipt(Struct, frozen=True):
    lote: UUID
    total: int
    duplicados: int
    itens: list[ReceivedItem]
    descartados: list[Descartado]


class ReceiveLote:
    def __init__(self, sort: SortUpload, lotes: Lotes, archive: Archive, waker: Waker) -> None:
        self._sort = sort
        self._lotes = lotes
        self._archive = archive
        self._waker = waker
        self._room = Semaphore(_BIG_AT_ONCE)

    def __call__(self, name: str, upload: IO[bytes], autor: str) -> Receipt:
        """Raises `Refusal` or `Unavailable`, and has then kept nothing."""
        with self._sort(name, upload) as found:
            big = sum(content.size for content in found.contents.values()) > _BIG
            with self._room if big else nullcontext():
                lote, ids = self._accept(found, autor)
        self._waker.wake()
        log.info("lote received", extra={"lote": str(lote.id), "processamentos": sorted(ids.values())})
        itens = [
            ReceivedItem(
                ids[item.planilha.checksum],
                item.planilha.name,
                item.tipo,
                item.status,
                item.duplicado,
                item.substituido_por,
            )
            for item in lote.items
        ]
        return Receipt(lote.id, len(itens), len(lote.having(Fate.DUPLICATE)), itens, found.descartados)

    def _accept(self, found: Sorted, autor: str) -> tuple[Lote, dict[str, int]]:
        lote_id, contents = self._lotes.next_id(), found.contents
        before = self._lotes.known(contents)
        # One may have failed because its copies were lost.
        self._archive.mend({known.id: contents[key] for key, known in before.items() if known.status is Status.ERRO})
        unknown = [content for checksum, content in contents.items() if checksum not in before]
        with self._archive.receiving(lote_id, unknown) as keep, self._lotes.reception(contents) as reception:
            # Asked again, now that no twin can race.
            lote = Lote(lote_id, itemize(found.planilhas, reception.known()))
            objects = keep(
                [contents[item.planilha.checksum] for item in lote.having(Fate.NEW)],
                lambda with_bytes: reception.insert(lote, contents, with_bytes=with_bytes),
            )
            return lote, reception.enqueue(lote, objects, autor)
