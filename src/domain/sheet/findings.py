"""Putting problems on record: which cell, why, and how much of that may be said in public."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from domain.cells.faults import Fault
from domain.cells.words import shown
from domain.layouts import LAYOUTS
from domain.layouts.model import Field, Layout
from domain.problems import KEPT, Gravidade, Problem, Problems
from domain.text import clean, letters
from domain.workbook import Cell, Sheet

_LONGEST_QUOTE = 200


class Finding(Struct, frozen=True):
    fault: Fault
    row: int | None = None
    column: int | None = None
    field: Field | None = None
    cell: Cell = ""


def quote(cell: Cell) -> str:
    """A cell as text that is short, and that PostgreSQL can store."""
    return shown(cell)[:_LONGEST_QUOTE]


def public_name(layout: Layout, field: Field) -> str:
    """The built-in name: a mapping's headers are copied from workbooks, and so are not for everyone to see."""
    fields = LAYOUTS.get(layout.source, layout).sought
    return next((own.headers[0] for own in fields if own.column == field.column and own.headers), field.column)


class Findings:
    def __init__(self) -> None:
        self.problems = Problems()
        self.first_error = ""
        """Where it is and what to do about it, in public words."""

    @property
    def errors(self) -> int:
        return self.problems.count[Gravidade.ERRO]

    def add(
        self, gravidade: Gravidade, sheet: Sheet | None, layout: Layout, found: Iterable[Finding], total: int = 1
    ) -> None:
        """Counts `total` findings, and takes from `found` only those that will be listed."""
        listed = max(0, min(total, KEPT - self.problems.count[gravidade]))
        for finding in islice(found, listed):
            cell = None if finding.column is None else f"{letters(finding.column)}{finding.row}"
            if gravidade is Gravidade.ERRO and sheet and not self.errors:
                name = f' ("{public_name(layout, finding.field)}")' if finding.field else ""
                place = f"célula {cell}{name}" if cell else f"linha {finding.row}"
                self.first_error = f"aba {sheet.position}, {place}. {finding.fault.mensagem}"
            self.problems.add(
                Problem(
                    gravidade=gravidade,
                    aba=clean(sheet.name) if sheet else None,
                    linha=finding.row,
                    coluna=finding.field.headers[0] if finding.field else None,
                    celula=cell,
                    codigo=finding.fault.codigo,
                    mensagem=finding.fault.mensagem,
                    valor=quote(finding.cell) or None,
                )
            )
        self.problems.count[gravidade] += total - listed
