"""Why a job stops short of an outcome, and how often it may."""

from enum import Enum

from domain.job import Outcome
from domain.processamento import Status

ATTEMPTS = 3

LEASE = 12.0
"""Seconds for which a claim stands without being renewed."""


class Setback(Enum):
    """Each value is public: it goes to the upload's log."""

    OUTAGE = "um serviço ficou indisponível"
    SHUTDOWN = "o processador foi desligado"
    LAPSE = "o processador parou de responder"
    CRASH = "a leitura do arquivo falhou de forma inesperada"
    MEMORY = "a leitura passou do limite de memória"
    TIMEOUT = "a leitura passou do limite de tempo"
    NO_COPY = "nenhuma cópia guardada do arquivo pôde ser lida"

    @property
    def is_attempt(self) -> bool:
        return self not in (Setback.OUTAGE, Setback.SHUTDOWN)

    @property
    def note(self) -> str:
        consequence = "O arquivo volta à fila" + ("." if self.is_attempt else ", e a tentativa não conta.")
        return f"Interrompido: {self.value}. {consequence}"


class Interrupted(Exception):
    def __init__(self, setback: Setback) -> None:
        super().__init__(setback.name)
        self.setback = setback


def failure(setback: Setback) -> Outcome:
    return Outcome(
        status=Status.ERRO,
        erro_codigo="falha_interna",
        erro_mensagem=(
            f"O arquivo não pôde ser processado: {setback.value}. Nada foi alterado. "
            "Envie-o de novo e, se a falha se repetir, avise o administrador."
        ),
    )


def last_straw(setback: Setback, earlier_failures: int) -> Outcome | None:
    """How the workbook ends, if it has had its attempts."""
    return failure(setback) if setback.is_attempt and earlier_failures + 1 >= ATTEMPTS else None


def back_off(failures: int, longest: float) -> float:
    """Seconds to wait after that many earlier failures in a row."""
    return min(2.0 ** min(failures, 30), longest)
