"""Sends failed workbooks back to the queue."""

from uuid import UUID

from application.ports.jobs import Waker
from application.ports.lotes import Lotes
from domain.errors import Codigo, Refusal
from domain.processamento import RERUN, RETRY, Status


class Reprocess:
    def __init__(self, lotes: Lotes, waker: Waker, *, dev: bool = False) -> None:
        self._lotes = lotes
        self._waker = waker
        self._chosen = RERUN if dev else RETRY

    def accepts(self, status: Status) -> bool:
        """In development, a workbook or a lote that is chosen runs again however it ended."""
        return status in self._chosen.sources

    def one(self, processamento_id: int, autor: str) -> int:
        if not self._requeue(processamento_id, autor):
            states = " ou ".join(self._chosen.sources)
            raise Refusal(Codigo.CONFLITO, f"Só se reprocessa o que está em {states}. Consulte o status atual.")
        return 1

    def lote(self, lote: UUID, autor: str) -> int:
        return self._requeue(lote, autor)

    def all(self, autor: str) -> int:
        return self._requeue(None, autor)

    def _requeue(self, which: int | UUID | None, autor: str) -> int:
        moved = self._lotes.requeue(which, RETRY if which is None else self._chosen, autor)
        if moved is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, "Não há nada com este identificador. Confira-o.")
        if moved:
            self._waker.wake()
        return moved
