"""From a cell to the canonical text of its kind, or to its fault."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, count, repeat
from operator import is_, not_
from typing import Any

from msgspec import Struct

from domain.cells import dates, documents, faults, numbers, words
from domain.cells.faults import Result
from domain.layouts.model import Kind
from domain.text import clean
from domain.workbook import Broken, Cell

type _Shortcut = Callable[[Sequence[Any]], Sequence[str]]

_PASTED_ERROR = re.compile(r"#(?:N/[AD]|(?:REF|VALUE|VALOR|DIV/0|NUM|NÚM|NULL|NULO)!|(?:NAME|NOME)\?|#{2,})")
"""What an error, or a column too narrow for its value, leaves after a trip through CSV."""


class Converter(Struct, frozen=True):
    """Reads the cells of one kind."""

    rule: Callable[[Cell], Result]
    """Gets any cell that is neither empty nor broken, with its text clean."""
    texts: _Shortcut | None = None
    floats: _Shortcut | None = None
    """Shortcuts for many cells of one type: each gives what `rule` would, or `""` to leave a cell to it."""

    def one(self, cell: Cell) -> Result:
        if isinstance(cell, str):
            if not (cell := clean(cell)):
                return ""
            if cell[0] == "#" and _PASTED_ERROR.fullmatch(cell):
                return faults.ERROR
        elif isinstance(cell, Broken):
            return faults.UNCALCULATED if cell.error is None else faults.ERROR
        return self.rule(cell)

    def many(self, cells: Sequence[Cell]) -> list[Result]:
        if len(types := set(map(type, cells))) != 1:
            by_type = {each: iter(self.many(_of_type(cells, each))) for each in types}
            return list(map(next, map(by_type.__getitem__, map(type, cells))))
        shortcut = self.texts if str in types else self.floats if types <= {float, int} else None
        if not shortcut:
            return list(map(self.one, cells))
        results: list[Result] = list(shortcut(cells))
        if not all(results):
            for index in compress(count(), map(not_, results)):
                results[index] = self.one(cells[index])
        return results


def _of_type(cells: Sequence[Cell], wanted: type) -> list[Cell]:
    return list(compress(cells, map(is_, map(type, cells), repeat(wanted))))


def converters(today: dt.date, sheet_numbers: numbers.Numbers, *, date1904: bool) -> dict[Kind, Converter]:
    tomorrow, cnpjs = (today + dt.timedelta(1)).isoformat(), documents.plain_cnpjs
    return {
        Kind.TEXT: Converter(words.text, words.plain_texts),
        Kind.NAME: Converter(words.name, words.plain_names),
        Kind.CODE: Converter(words.code, words.plain_codes, words.whole_codes),
        Kind.INVOICE: Converter(words.invoice, words.plain_invoices, words.whole_codes),
        Kind.NUMBER: Converter(sheet_numbers, sheet_numbers.plain_texts, numbers.plain_numbers),
        Kind.DATE: Converter(partial(dates.day, date1904, dates.LAST_DAY), partial(dates.plain_days, dates.LAST_DAY)),
        Kind.INVOICE_DATE: Converter(partial(dates.day, date1904, tomorrow), partial(dates.plain_days, tomorrow)),
        Kind.MONTH: Converter(partial(dates.month, date1904)),
        Kind.DOCUMENT: Converter(partial(documents.document, (documents.CPF, documents.CNPJ)), cnpjs, cnpjs),
        Kind.CNPJ: Converter(partial(documents.document, (documents.CNPJ,)), cnpjs, cnpjs),
        Kind.CEP: Converter(documents.cep, documents.plain_ceps, documents.plain_ceps),
        Kind.DEGREES: Converter(numbers.degrees),
    }
