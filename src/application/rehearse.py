"""The dry run: what each workbook of an upload would get if it were sent alone. Nothing is kept."""

import datetime as dt
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO

from msgspec import Struct

from application.content import Content
from application.ports.jobs import Runner
from application.ports.lotes import Lotes
from application.sort import SortUpload
from domain.job import ColumnRead, Counts, Outcome
from domain.lote import Descartado, Item, Known, itemize
from domain.problems import Problem
from domain.processamento import Status
from domain.tipo import TipoArquivo


class RehearsedItem(Struct, frozen=True, kw_only=True, rename="camel"):
    id: int | None
    """Of the processamento that the workbook already has."""
    nome_arquivo: str
    tipo_arquivo: TipoArquivo
    status: Status
    duplicado: bool
    """It would not be run, so it counts no rows."""
    substituido_por: int | None
    periodo_inicial: dt.date | None
    periodo_final: dt.date | None
    registros_processados: int
    linhas_efetivas: int
    linhas_removidas: int
    linhas_ignoradas: int
    avisos: int
    tabelas: dict[str, Counts]
    erro_codigo: str | None
    erro_mensagem: str | None
    total_problemas: int
    problemas: list[Problem]
    colunas: list[ColumnRead]
    totais: dict[str, Decimal]


class Rehearsal(Struct, frozen=True):
    itens: list[RehearsedItem]
    descartados: list[Descartado]


class RehearseLote:
    def __init__(self, sort: SortUpload, lotes: Lotes, runner: Runner) -> None:
        self._sort = sort
        self._lotes = lotes
        self._runner = runner

    def __call__(self, name: str, upload: IO[bytes]) -> Rehearsal:
        """Raises what a real upload would."""
        with self._sort(name, upload) as found:
            known = self._lotes.known(found.contents)
            itens, ran = [], dict[str, Outcome]()
            for item in itemize(found.planilhas, known):
                checksum = item.planilha.checksum
                if checksum in ran:
                    outcome = _as_duplicate(ran[checksum], ran[checksum].status)
                else:
                    outcome = self._run(item.tipo, found.contents[checksum])
                    ran[checksum] = outcome = _as_duplicate(outcome, item.status) if item.duplicado else outcome
                itens.append(_report(item, known.get(checksum), outcome))
        return Rehearsal(itens, found.descartados)

    def _run(self, tipo: TipoArquivo, content: Content) -> Outcome:
        with TemporaryFile() as file:
            file.writelines(content.chunks())
            file.seek(0)
            return self._runner.rehearse(tipo, file)


def _as_duplicate(read: Outcome, status: Status) -> Outcome:
    """It would change nothing, but what it says can still be held against the ERP."""
    return Outcome(
        status=status,
        periodo_inicial=read.periodo_inicial,
        periodo_final=read.periodo_final,
        colunas=read.colunas,
        totais=read.totais,
    )


def _report(item: Item, known: Known | None, outcome: Outcome) -> RehearsedItem:
    return RehearsedItem(
        id=known.id if known else None,
        nome_arquivo=item.planilha.name,
        tipo_arquivo=item.tipo,
        duplicado=item.duplicado,
        substituido_por=item.substituido_por,
        **{name: getattr(outcome, name) for name in RehearsedItem.__struct_fields__ if hasattr(outcome, name)},
    )
