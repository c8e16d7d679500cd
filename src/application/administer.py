"""Answering the removal guard, and running an ended upload again."""

from dataclasses import dataclass

from application.ports.interventions import Interventions
from application.ports.jobs import Waker
from domain.access import Reason
from domain.errors import Codigo, Refusal


@dataclass
class Administer:
    interventions: Interventions
    waker: Waker

    def confirm(self, processamento_id: int, remover: bool, reason: Reason) -> None:
        moved = self.interventions.confirm(processamento_id, remover, reason)
        self._wake(moved, otherwise="Só se confirma um processamento que parou em ERRO por remoção em massa.")

    def reapply(self, processamento_id: int, reason: Reason) -> None:
        moved = self.interventions.reapply(processamento_id, reason)
        self._wake(moved, otherwise="Este processamento ainda está na fila ou em andamento. Espere que termine.")

    def _wake(self, moved: bool | None, *, otherwise: str) -> None:
        if moved is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, "Processamento não encontrado. Confira o número.")
        if not moved:
            raise Refusal(Codigo.CONFLITO, otherwise)
        self.waker.wake()
