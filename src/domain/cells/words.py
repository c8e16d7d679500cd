"""Text, names and codes."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from domain.cells import faults
from domain.cells.bulk import matches, written
from domain.cells.faults import Result
from domain.text import clean, fold
from domain.workbook import Broken, Cell

LONGEST_KEY = 200
"""Names and codes go into indexes, whose entries PostgreSQL limits."""

_EXACT_BELOW = 10**15
"""Excel keeps 15 digits of a number, and writes zeros for the rest."""

_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+")
_ZERO_DECIMALS = re.compile(r"[0-9]+[.,]00?")
_THOUSANDS = re.compile(r"\.(?=[0-9]{3})")
_PLAIN_CODE = re.compile(r"(?:(?:(?=[0-9]++\n)0*(?=[0-9]))?+([0-9A-Z][-/0-9A-Z]{0,199}+)|.*)\n")


def shown(cell: Cell) -> str:
    """A cell as its sender would write it."""
    match cell:
        case str():
            return clean(cell)
        case bool():
            return "VERDADEIRO" if cell else "FALSO"
        case float():
            return str(int(cell)) if cell.is_integer() else format(Decimal(f"{cell:.15g}"), "f")
        case dt.datetime() if cell.time() != dt.time():
            return f"{cell:%d/%m/%Y %H:%M:%S}"
        case dt.date():
            return f"{cell:%d/%m/%Y}"
        case Broken():
            return clean(cell.error or "")
    return str(cell)


def text(cell: Cell) -> Result:
    return faults.ERROR if isinstance(cell, float) and not math.isfinite(cell) else shown(cell)


def name(cell: Cell) -> Result:
    value = text(cell)
    return _bounded(fold(value)) if isinstance(value, str) else value


def code(cell: Cell) -> Result:
    if isinstance(cell, str):
        if _SCIENTIFIC.fullmatch(value := cell.upper()):
            return faults.ROUNDED_CODE
        return _bounded((value.lstrip("0") or "0") if value.isascii() and value.isdigit() else value)
    # As numbers, the codes 1.1 and 1.10 are one and the same.
    if isinstance(cell, bool) or not isinstance(cell, int | float) or cell % 1 != 0:
        return faults.NOT_CODE
    return str(int(cell)) if abs(cell) < _EXACT_BELOW else faults.ROUNDED_CODE


def invoice(cell: Cell) -> Result:
    if not isinstance(cell, str) or _SCIENTIFIC.fullmatch(cell.upper()):
        return code(cell)
    # Without its dot, 123.0 would be another invoice.
    return faults.NOT_CODE if _ZERO_DECIMALS.fullmatch(cell) else code(cell.replace(".", "").strip())


def _bounded(value: str) -> Result:
    return value if len(value) <= LONGEST_KEY else faults.TOO_LONG


def plain_texts(cells: Sequence[str]) -> list[str]:
    whole = " ".join(cells)
    tidy = whole.isprintable() and unicodedata.is_normalized("NFC", whole)
    values = list(map(str.strip if tidy else clean, cells))
    return [value if value[:1] != "#" else "" for value in values] if "#" in whole else values


def plain_names(cells: Sequence[str]) -> list[str]:
    values = list(map(str.strip, fold("\n".join(plain_texts(cells))).split("\n")))
    return values if max(map(len, values)) <= LONGEST_KEY else [""] * len(cells)


def plain_codes(cells: Sequence[str]) -> list[str]:
    return matches(_PLAIN_CODE, "\n".join(cells), len(cells))


def plain_invoices(cells: Sequence[str]) -> list[str]:
    return matches(_PLAIN_CODE, _THOUSANDS.sub("", "\n".join(cells)), len(cells))


def whole_codes(cells: Sequence[float]) -> list[str]:
    whole = (written(cells) + "\n").replace(".0\n", "\n")
    if whole.encode().replace(b"\n", b"").isdigit() and max(cells) < _EXACT_BELOW:
        return whole.split()
    return [""] * len(cells)
