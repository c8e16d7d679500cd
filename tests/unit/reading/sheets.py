"""Small workbooks, and what a reading makes of them."""

import datetime as dt

from domain.layouts import PROFILES
from domain.mapping import Mapping
from domain.problems import Rejected
from domain.reading import Reading
from tests.fakes.workbooks import FakeSheet

TODAY = dt.date(2025, 9, 30)
DAY = dt.date(2025, 9, 5)
CNPJ, OTHER_CNPJ = "11222333000181", "00000000000191"

SALE = {
    "Filial": 1.0,
    "Data": DAY,
    "Nota": 10.0,
    "Cód. Produto": 101.0,
    "Quantidade": 5.0,
    "Valor Total": 30.5,
    "CNPJ/CPF": CNPJ,
    "Cliente": "Posto Sol",
    "Cód. Vendedor": 7.0,
}
SALES = list(SALE)
MARGIN = [*SALES[:6], "Custo Total", "Margem"]
INVENTORY = ["Filial", "Data", "Cód. Produto", "Estoque", "Custo Unitário"]
GOALS = ["Período", "Vendedor", "Meta"]
STATIONS = ["CNPJ", "Razão Social", "Vinculação a Distribuidor"]


def sale(*extra, **cells):
    """A row under `SALES`, with cells replaced by their column's letter."""
    return [cells.get(letter, cell) for letter, cell in zip("ABCDEFGHI", SALE.values(), strict=True)] + list(extra)


def mapped(tipo, column, header):
    return Mapping(PROFILES[tipo].tipo, colunas={column: (header,)}).apply(PROFILES[tipo])


class Read:
    """A whole reading. A sheet is a `FakeSheet` or a list of rows."""

    def __init__(self, *sheets, tipo="RELATORIO18", profile=None, **options):
        self.sheets = [
            sheet if isinstance(sheet, FakeSheet) else FakeSheet(sheet, f"Aba{position}", position, **options)
            for position, sheet in enumerate(sheets, 1)
        ]
        self.reading = Reading(profile or PROFILES[tipo], TODAY)
        self.batches, self.codigo, self.mensagem = [], None, ""
        try:
            for batch in self.reading.batches(self.sheets):
                self.batches.append(batch)
        except Rejected as rejected:
            self.codigo, self.mensagem = rejected.codigo, rejected.mensagem
        self.rows = [
            dict(zip(batch.columns, values, strict=True))
            for batch in self.batches
            for values in zip(*batch.columns.values(), strict=True)
        ]
        self.parts = set().union(*(batch.parts for batch in self.batches))
        self.problems = self.reading.problems.first()
        self.found = [(problem.celula or problem.linha, problem.codigo) for problem in self.problems]

    def column(self, name):
        assert self.codigo is None, self.mensagem
        return [row[name] for row in self.rows]
