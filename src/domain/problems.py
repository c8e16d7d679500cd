"""What is wrong in a workbook, cell by cell."""

from enum import StrEnum

from msgspec import Struct

KEPT = 1000
"""How many problems are listed. All are counted."""


class Gravidade(StrEnum):
    ERRO = "ERRO"
    AVISO = "AVISO"


class Problem(Struct, frozen=True, kw_only=True):
    """It may quote the workbook, so it is shown only to those who hold a credential."""

    gravidade: Gravidade
    aba: str | None = None
    linha: int | None = None
    coluna: str | None = None
    celula: str | None = None
    codigo: str
    mensagem: str
    valor: str | None = None


class Problems:
    """Counts every problem, and keeps the first ones in bounded memory."""

    def __init__(self) -> None:
        self._kept: dict[Gravidade, list[Problem]] = {gravidade: [] for gravidade in Gravidade}
        self.count = dict.fromkeys(Gravidade, 0)

    def add(self, problem: Problem) -> None:
        self.count[problem.gravidade] += 1
        if len(kept := self._kept[problem.gravidade]) < KEPT:
            kept.append(problem)

    def first(self) -> list[Problem]:
        return [*self._kept[Gravidade.ERRO], *self._kept[Gravidade.AVISO]][:KEPT]


class Rejected(Exception):
    """The workbook ends in `ERRO`. `mensagem` is public: it never has text or amounts from the workbook."""

    def __init__(self, codigo: str, mensagem: str) -> None:
        super().__init__(codigo, mensagem)
        self.codigo = codigo
        self.mensagem = mensagem
