"""CNPJ, CPF and CEP, which lose their leading zeros whenever Excel takes them for numbers."""

import re
from collections.abc import Sequence
from operator import eq, mul

from domain.cells import faults
from domain.cells.bulk import matches, written
from domain.cells.faults import Result
from domain.workbook import Cell

CPF, CNPJ = 11, 14
"""Each is told by its length."""

_WEIGHTS = {CPF: (11, 10, 9, 8, 7, 6, 5, 4, 3, 2), CNPJ: (6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)}
"""Those of the second check digit; the first has all but the first."""
_TERM = {weight: bytes((byte - ord("0")) * weight % 11 for byte in range(256)) for weight in range(2, 12)}
_DIGIT = bytes(ord("0") + (0 if total % 11 < 2 else 11 - total % 11) for total in range(256))
_DOCUMENT = re.compile(r"[0-9A-Z]{12}[0-9]{2}|[0-9]{1,13}")
_CEP = re.compile(r"[0-9]{7,8}")
_AS_FLOAT = re.compile(r"\.0$(?<=[0-9]{4}\.0)", re.M)
"""What a trip through a float leaves, and which is no digit of the document."""
_FULL_CNPJ = re.compile(r"(?:([0-9]{12,14}+)(?:\.0)?|.*)\n")
_FULL_CEP = re.compile(r"(?:([0-9]{8})(?:\.0)?|.*)\n")


def _bare(cell: Cell) -> str:
    if isinstance(cell, str):
        cell = _AS_FLOAT.sub("", cell)
        return cell.replace(".", "").replace("-", "").replace("/", "").replace(" ", "").upper()
    return str(int(cell)) if isinstance(cell, int | float) and not isinstance(cell, bool) and cell % 1 == 0 else ""


def check_digits(base: str) -> str:
    """The last two digits of a CPF or CNPJ, from its other 9 or 12 characters."""
    characters, weights = base.encode(), _WEIGHTS[len(base) + 2]
    for some in (weights[1:], weights):
        total = sum(map(mul, characters, some, strict=True)) - ord("0") * sum(some)
        characters += _DIGIT[total % 11 : total % 11 + 1]
    return characters[-2:].decode()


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


def plain_cnpjs(cells: Sequence[str] | Sequence[float]) -> list[str]:
    """Checks them all at once: a big integer adds up the terms of every document, each in a byte of its own."""
    found = matches(_FULL_CNPJ, _lines(cells), len(cells))
    padded = [cnpj.zfill(CNPJ) if cnpj else "-" * CNPJ for cnpj in found]
    characters = "".join(padded).encode()
    for weights in (_WEIGHTS[CNPJ][1:], _WEIGHTS[CNPJ]):
        terms = (characters[place::CNPJ].translate(_TERM[weight]) for place, weight in enumerate(weights))
        digits = sum(map(int.from_bytes, terms)).to_bytes(len(cells)).translate(_DIGIT)
        if digits != (stated := characters[len(weights) :: CNPJ]):
            padded = list(map(mul, padded, map(eq, digits, stated, strict=True), strict=True))
    return padded


def plain_ceps(cells: Sequence[str] | Sequence[float]) -> list[str]:
    return matches(_FULL_CEP, _lines(cells), len(cells))


def _lines(cells: Sequence[str] | Sequence[float]) -> str:
    return _bare("\n".join(map(str, cells))) if isinstance(cells[0], str) else written(cells)
