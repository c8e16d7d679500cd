"""The data rows of one sheet, with every fault among them reported."""

import datetime as dt
import heapq
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import compress, repeat
from operator import itemgetter
from typing import Self

from msgspec import Struct, structs

from domain.batch import Part
from domain.cells import faults
from domain.cells.faults import Fault
from domain.header import Header
from domain.problems import Gravidade
from domain.sheet.column import Column
from domain.sheet.findings import Finding, Findings
from domain.sheet.merges import CoveredCells
from domain.sheet.sieve import Sieve, Sifted
from domain.workbook import Sheet

_TOTAL = Fault("linha_de_total", "A linha é um total ou subtotal, e não foi lida.")
_STRAY = Fault("linha_sem_chave", "A linha não tem nenhuma das células que identificam um registro, e não foi lida.")


class Rows(Struct, frozen=True):
    """The rows of a block that are data, valid and not cancelled."""

    sheet: Sheet
    numbers: Sequence[int]
    columns: Mapping[str, Sequence[str]]
    parts: Set[Part]
    """With those of the cancelled rows."""

    def where(self, keep: Sequence[bool]) -> Self:
        columns = {name: list(compress(values, keep)) for name, values in self.columns.items()}
        return structs.replace(self, numbers=list(compress(self.numbers, keep)), columns=columns)


class SheetRows:
    def __init__(self, sheet: Sheet, header: Header, today: dt.date, findings: Findings) -> None:
        self._sheet = sheet
        self._header = header
        self._layout = header.layout
        self._today = today
        self._findings = findings
        self.read = 0
        self.cancelled = 0
        self.listed: set[Part] = set()
        """The parts with a row that is not cancelled."""
        self.decimal_mark = ""
        """What ambiguous text numbers were read with, if there were any."""

    def __iter__(self) -> Iterator[Rows]:
        sieve = Sieve(self._sheet, self._header, self._today)
        for sifted in sieve:
            self._warn(sifted, _TOTAL, sifted.totals)
            self._warn(sifted, _STRAY, sifted.stray)
            self._report(Gravidade.AVISO, sifted, sieve.columns)
            wrong = self._report(Gravidade.ERRO, sifted, sieve.columns)
            self.read += len(sifted.block.numbers) - len(sifted.skipped)
            self.cancelled += len(sifted.cancelled)
            yield self._rows(sifted, sieve.columns, wrong)
        if sieve.numbers.assumed and len(sieve.numbers.marks) > 1:
            self._take_back(sieve.numbers.marks)
        else:
            self.decimal_mark = sieve.numbers.assumed
        covered = CoveredCells(self._sheet.merges(), self._header)
        if covered.spans and not self._layout.public:
            self._report_hidden(covered)

    def _report_hidden(self, covered: CoveredCells) -> None:
        """The ranges come after the rows, too late to leave out a value that one of them hides."""
        sieve = Sieve(self._sheet, self._header, self._today)
        for sifted in sieve:
            numbers, found = sifted.block.numbers, []
            for row, column in sorted(covered.hidden(numbers, sieve.columns), key=itemgetter(0)):
                field = column.field
                if row not in sifted.skipped and not (field.amount and row in sifted.cancelled):
                    fault = faults.HIDDEN if field.amount else faults.CONCEALED
                    found.append(Finding(fault, numbers[row], column.index, field, column.values[row]))
            self._findings.add(Gravidade.ERRO, self._sheet, self._layout, found, len(found))

    def _take_back(self, marks: set[str]) -> None:
        """The sheet went on to show both conventions, so the texts that were read by the first are problems."""
        sieve = Sieve(self._sheet, self._header, self._today)
        sieve.numbers.marks = marks
        for sifted in sieve:
            self._report(Gravidade.ERRO, sifted, sieve.columns, only=faults.AMBIGUOUS)

    def _rows(self, sifted: Sifted, columns: Sequence[Column], wrong: Set[int]) -> Rows:
        numbers = sifted.block.numbers
        values = {field.column: [field.default] * len(numbers) for field in self._layout.fields if field.default}
        read = {column.field.column: column.values for column in columns if column.field is not self._layout.situation}
        rows = every = Rows(self._sheet, numbers, {**values, **read}, set())
        if left_out := sifted.skipped | sifted.cancelled | wrong:
            rows = every.where(_mask(len(numbers), left_out, then=False))
        parts = self._parts(rows)
        self.listed |= parts
        if sifted.cancelled:
            parts |= self._parts(every, _mask(len(numbers), sifted.cancelled, then=True))
        return structs.replace(rows, parts=parts)

    def _parts(self, rows: Rows, among: Sequence[bool] | None = None) -> set[Part]:
        scope, none = self._layout.scope, [""] * len(rows.numbers)
        parts = zip(rows.columns.get(scope.group or "", none), rows.columns.get(scope.date or "", none), strict=True)
        return set(compress(parts, among) if among else parts)

    def _warn(self, sifted: Sifted, fault: Fault, rows: Set[int]) -> None:
        found = (Finding(fault, sifted.block.numbers[row]) for row in sorted(rows))
        self._findings.add(Gravidade.AVISO, self._sheet, self._layout, found, len(rows))

    def _report(
        self, gravidade: Gravidade, sifted: Sifted, columns: Sequence[Column], only: Fault | None = None
    ) -> set[int]:
        """Reports the cells of that gravity in sheet order, and returns their rows."""
        by_column: dict[Column, set[int]] = {}
        for column in columns:
            if faulty := column.faulty[gravidade]:
                wanted = (
                    {token for token in faulty.keys() & column.tokens if faulty[token][0] is only} if only else faulty
                )
                by_column[column] = column.rows(wanted) - sifted.skipped
                # Of a cancelled row, only where it is counts.
                if column.field.column not in (self._layout.scope.group, self._layout.scope.date):
                    by_column[column] -= sifted.cancelled

        def found() -> Iterator[Finding]:
            cells = (zip(sorted(rows), repeat(column)) for column, rows in by_column.items())
            for row, column in heapq.merge(*cells, key=itemgetter(0)):
                fault, cell = column.faulty[gravidade][column.tokens[row]]
                if gravidade is Gravidade.AVISO and not fault.kept:
                    fault = Fault(fault.codigo, f"A célula foi lida como vazia. {fault.mensagem}")
                yield Finding(fault, sifted.block.numbers[row], column.index, column.field, cell)

        self._findings.add(gravidade, self._sheet, self._layout, found(), sum(map(len, by_column.values())))
        return set().union(*by_column.values())


def _mask(length: int, rows: Set[int], *, then: bool) -> list[bool]:
    mask = [not then] * length
    for row in rows:
        mask[row] = then
    return mask
