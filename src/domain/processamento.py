"""The life of one workbook: its states, and the moves between them."""

from enum import StrEnum

from msgspec import Struct


class Status(StrEnum):
    PENDENTE = "PENDENTE"
    PROCESSANDO = "PROCESSANDO"
    SUCESSO = "SUCESSO"
    IGNORADO = "IGNORADO"
    ERRO = "ERRO"


ENDED = (Status.SUCESSO, Status.IGNORADO, Status.ERRO)


class Transition(Struct, frozen=True):
    """Whoever stores one puts `sources` in the `WHERE`, so that of two racers only one wins."""

    sources: tuple[Status, ...]
    target: Status


CLAIM = Transition((Status.PENDENTE,), Status.PROCESSANDO)
FINISH = {status: Transition((Status.PROCESSANDO,), status) for status in ENDED}
RECOVER = Transition((Status.PROCESSANDO,), Status.PENDENTE)
RETRY = Transition((Status.ERRO,), Status.PENDENTE)
"""A person reprocesses, resends or confirms."""
RERUN = Transition(ENDED, Status.PENDENTE)
"""An administrator reapplies, or undoes what had outranked it; in development, also "Reprocessar"."""
UNDO = Transition(ENDED, Status.IGNORADO)
"""An administrator undoes its only run. From `ERRO` too, or reprocessing would load it again."""
REINSTATE = Transition(ENDED, Status.SUCESSO)
"""An administrator undoes a run, and the one before it stands again."""

UNDONE = "Um administrador desfez esta planilha, e os seus dados não estão gravados. Só reaplicá-la os traz de volta."

SYSTEM = "SISTEMA"
"""The author of what no person or named key asked for."""
