"""The account of one load, and how it therefore ends."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from msgspec.structs import astuple

from domain.batch import Batch
from domain.changes import guard
from domain.changes.content import Content, amounts
from domain.changes.plan import Plan
from domain.changes.rank import Run, name_uploads
from domain.job import Counts, Outcome
from domain.layouts import DATA_TABLES, PROFILES
from domain.layouts.model import Table
from domain.mapping import Mapping
from domain.problems import KEPT, Gravidade, Problem, Rejected
from domain.processamento import Status
from domain.reading import Reading
from domain.workbook import Sheet


class Tally:
    def __init__(
        self, mapping: Mapping, today: dt.date, minimum: dt.date, *, remover: bool | None, totals: bool
    ) -> None:
        profile = mapping.apply(PROFILES[mapping.tipo])
        self.contents = [Content(layout, minimum, whole=remover is not False) for layout in profile.layouts]
        self.plans: list[Plan] = []
        self.guarded = remover is None
        """An administrator's answer, either one, lifts the guard."""
        self._reading = Reading(profile, today)
        self._minimum = minimum
        self._summing = totals
        self._totals: dict[str, Decimal] = {}
        """Only of a workbook that was read whole."""
        self._counts: dict[str, Counts] = {}
        self._outranked = 0
        self._would_go: Sequence[Problem] = ()
        self._rejection: Rejected | None = None
        self._preamble = [f"Mapeamento: revisão {mapping.revisao}{'' if mapping.colunas else ' (cabeçalhos padrão)'}."]
        if remover is not None:
            self._preamble.append(f"Confirmado por um administrador, {'com' if remover else 'sem'} as remoções.")
        self._log: list[str] = []

    def read(self, sheets: Sequence[Sheet]) -> Iterator[Batch]:
        """The rows that are recent enough. Raises `Rejected`."""
        contents = {content.layout.source: content for content in self.contents}
        sums = defaultdict[str, Decimal](Decimal)
        for batch in self._reading.batches(sheets):
            if self._summing:
                for column, amount in amounts(batch).items():
                    sums[column] += amount
            yield contents[batch.layout.source].admit(batch)
        self._totals = dict(sums)

    def add_plan(self, plan: Plan, outranked: int, warnings: Iterable[Problem]) -> None:
        self.plans.append(plan)
        self._outranked += outranked
        for warning in warnings:
            self._reading.problems.add(warning)
            self.note(f"Aviso: {warning.mensagem}")

    def add_counts(self, table: Table, counts: Counts) -> None:
        self._counts[table.name] = counts

    def stop(self, table: Table, excesses: Iterable[Problem], rows: Sequence[Problem]) -> None:
        """The removal guard has tripped. A margin load may trip it in two tables, which says the same thing twice."""
        if not self._rejection:
            for excess in excesses:
                self._reading.problems.add(excess)
            self._would_go = rows
            self.reject(guard.rejection(table, self._counts[table.name].removidas))

    def reject(self, rejection: Rejected) -> None:
        self._rejection = rejection

    def note(self, line: str) -> None:
        """For the log, which anyone may read."""
        self._log.append(line)

    @property
    def outranked_by(self) -> set[Run]:
        return {run for plan in self.plans for run in plan.outranked_by}

    @property
    def status(self) -> Status:
        if self._rejection:
            return Status.ERRO
        has_a_say = any(plan.parts for plan in self.plans) or any(counts.inseridas for counts in self._counts.values())
        return Status.SUCESSO if has_a_say else Status.IGNORADO

    def outcome(self) -> Outcome:
        reading, status = self._reading, self.status
        period = [day for content in self.contents for day in content.period()]
        too_old = sum(content.too_old for content in self.contents)
        counts = self._counts if status is Status.SUCESSO else {}
        skipped = list(self._skipped(too_old))
        written = [
            "{}: {} inseridas, {} atualizadas, {} removidas.".format(table, *astuple(of_table))
            for table, of_table in counts.items()
        ]
        message = None
        if self._rejection:
            message = self._rejection.mensagem
        elif status is Status.IGNORADO:
            message = f"Nada foi gravado. {' '.join(skipped) or 'A planilha não tem linhas de dados.'}"
        return Outcome(
            status=status,
            periodo_inicial=min(period, default=None),
            periodo_final=max(period, default=None),
            registros_processados=reading.rows,
            linhas_ignoradas=reading.rows
            if status is Status.IGNORADO
            else reading.cancelled + too_old + self._outranked,
            avisos=reading.problems.count[Gravidade.AVISO],
            tabelas={table: of_table for table, of_table in counts.items() if table in DATA_TABLES},
            erro_codigo=self._rejection.codigo if self._rejection else None,
            erro_mensagem=message,
            log=[*self._preamble, *reading.log, *skipped, *written, *self._log],
            problemas=[*reading.problems.first(), *self._would_go][:KEPT],
            total_problemas=sum(reading.problems.count.values()) + len(self._would_go),
            colunas=reading.columns,
            cabecalhos=reading.headers,
            totais=self._totals,
        )

    def _skipped(self, too_old: int) -> Iterator[str]:
        if too_old:
            yield f"Linhas ignoradas por serem da data mínima ({self._minimum:%d/%m/%Y}) ou anteriores: {too_old}."
        if self.outranked_by:
            yield (
                f"Linhas ignoradas porque outro envio prevalece ({name_uploads(self.outranked_by)}): {self._outranked}."
            )
