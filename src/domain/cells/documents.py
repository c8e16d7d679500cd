"""CNPJ, CPF and CEP, which lose their leading zeros whenever Excel takes them for numbers."""

import re
from operator import mul

from domain.cells import faults
from domain.cells.faults import Result
from domain.workbook import Cell

CPF, CNPJ = 11, 14
"""Each is told by its length."""

_WEIGHTS = {CPF: (11, 10, 9, 8, 7, 6, 5, 4, 3, 2), CNPJ: (6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)}
_VALUES = bytes((byte - ord("0")) % 256 for byte in range(256))
_DIGIT = tuple(0 if rest < 2 else 11 - rest for rest in range(11))
_DOCUMENT = re.compile(r"[0-9A-Z]{12}[0-9]{2}|[0-9]{1,13}")
_CEP = re.compile(r"[0-9]{7,8}")


def _bare(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell.replace(".", "").replace("-", "").replace("/", "").replace(" ", "").upper()
    return str(int(cell)) if isinstance(cell, int | float) and not isinstance(cell, bool) and cell % 1 == 0 else ""


def check_digits(base: str) -> str:
    """The last two digits of a CPF or CNPJ, from its other 9 or 12 characters."""
    values, weights = base.encode().translate(_VALUES), _WEIGHTS[len(base) + 2]
    first = _DIGIT[sum(map(mul, values, weights[1:])) % 11]
    return f"{first}{_DIGIT[(sum(map(mul, values, weights)) + 2 * first) % 11]}"


def document(lengths: tuple[int, ...], cell: Cell) -> Result:
    """Padded to the first of the lengths at which its check digits hold."""
    bare = _bare(cell)
    if not _DOCUMENT.fullmatch(bare):
        return faults.NOT_DOCUMENT
    for length in lengths:
        if len(bare) <= length and (padded := bare.zfill(length)).endswith(check_digits(padded[:-2])):
            return padded
    return faults.unverified(bare) if len(bare) in _WEIGHTS else faults.NOT_DOCUMENT


def cep(cell: Cell) -> Result:
    return bare.zfill(8) if _CEP.fullmatch(bare := _bare(cell)) else faults.NOT_CEP
