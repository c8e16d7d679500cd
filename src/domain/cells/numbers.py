"""Numbers and coordinates, exact to six places. No arithmetic is done on floats."""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import repeat

from domain.cells import faults
from domain.cells.bulk import matches, written
from domain.cells.faults import Result
from domain.text import clean
from domain.workbook import Cell

_MICRO = Decimal("0.000001")
_CONTEXT = Context(prec=40, rounding=ROUND_HALF_UP)
_LIMIT = Decimal("99999999999999.9999995")
"""What rounds to more than `numeric(20,6)` holds."""
_SAFE = 10**13

_OTHER = {",": ".", ".": ","}
_SIGNED = re.compile(r"(?:R\$ *+)?+([-−–+(]?+) *+(?:R\$ *+)?+([0-9.,]*+(?: [0-9.,]++)*+) *+([-−–)]?+)", re.I)
_NEGATIVE = {("(", ")"), *((dash, "") for dash in "-−–"), *(("", dash) for dash in "-−–")}
_POSITIVE = {("", ""), ("+", "")}
_WITH_MARK = {
    mark: re.compile(
        rf"(?:[0-9]++|(?!0\D)[0-9]{{1,3}}(?:(?:[{other}][0-9]{{3}})++|(?: [0-9]{{3}})++)|(?=[{mark}]))"
        rf"(?:[{mark}][0-9]++)?"
    )
    for mark, other in _OTHER.items()
}
_UNAMBIGUOUS = r"(?![0-9]{1,3}+[.,][0-9]{3}\n)"
_PLAIN_WITH_MARK = {
    (mark, chosen): re.compile(
        rf"(?:R\$[ \xa0])?+(?:(-?+{'' if chosen else _UNAMBIGUOUS}"
        rf"(?:[1-9][0-9]{{0,2}}+(?:(?:[{other}][0-9]{{3}}){{1,3}}+|[0-9]{{0,10}}+)|0)"
        rf"(?:[{mark}][0-9]{{0,5}}[1-9](?=0*+\n)|(?=(?:[{mark}]0++)?+\n)))|).*+\n"
    )
    for mark, other in _OTHER.items()
    for chosen in (False, True)
}
"""Takes, without its trailing zeros, a number that needs no rounding."""
_SEVEN_PLACES = re.compile(r"\.[0-9]{7}")
_SEXAGESIMAL = re.compile(r"([-−+]?)([0-9]{1,3}):([0-5]?[0-9]):([0-5]?[0-9]|60(?![.,]0*[1-9]))(?:[.,]([0-9]{1,20}))?")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,3}(?:\.[0-9]+)?")


def _stored(value: Decimal) -> Result:
    if value.is_nan():
        return faults.NOT_NUMBER
    if value.copy_abs() >= _LIMIT:
        return faults.TOO_LARGE
    rounded = _CONTEXT.quantize(value, _MICRO)
    return str(rounded).rstrip("0").rstrip(".") if rounded else "0"


def _parse(text: str) -> tuple[str, list[str]]:
    """The signed digits of a text number, and the decimal marks under which they make sense."""
    found = _SIGNED.fullmatch(text)
    if not found or not ((negative := found.group(1, 3) in _NEGATIVE) or found.group(1, 3) in _POSITIVE):
        return "", []
    return "-" * negative + found[2], [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(found[2])]


def marks_shown(cells: Iterable[Cell]) -> Iterator[str]:
    """The decimal marks that these cells prove to be in use."""
    readings = (_parse(clean(cell))[1] for cell in cells if isinstance(cell, str))
    return (marks[0] for marks in readings if len(marks) == 1)


class Numbers:
    """Reads the numbers of one sheet, whose other text numbers say what `1.234` is."""

    def __init__(self, survey: Callable[[Set[str]], Set[str]]) -> None:
        """`survey` adds, to the decimal marks seen so far, those ahead. It is called on the first ambiguous text."""
        self.marks: set[str] = set()
        self._survey = survey
        self._choice: str | None = None

    @property
    def assumed(self) -> str:
        """The decimal mark with which ambiguous texts were read, if any was."""
        return self._choice or ""

    def __call__(self, cell: Cell) -> Result:
        if isinstance(cell, str):
            return self._text(cell)
        if isinstance(cell, dt.date | dt.time | dt.timedelta):
            return faults.DATE_AS_NUMBER
        return faults.NOT_NUMBER if type(cell) not in (float, int) else _stored(Decimal(repr(cell)))

    def plain_texts(self, cells: Sequence[str]) -> list[str]:
        """Those that follow a convention which is already known, and so teach nothing."""
        if not self.marks:
            self.marks.update(marks_shown(cells[:20]))
        if not self.marks:
            return [""] * len(cells)
        mark = self._choice or min(self.marks)
        digits = "\n".join(matches(_PLAIN_WITH_MARK[mark, bool(self._choice)], "\n".join(cells), len(cells)))
        return _split(digits.replace(_OTHER[mark], "").replace(mark, ".") + "\n")

    def _text(self, cell: str) -> Result:
        digits, marks = _parse(cell)
        if not marks:
            return "" if digits == "-" and "(" not in cell else faults.NOT_NUMBER
        if len(marks) == 1:
            self.marks.update(marks)
        mark = marks[0] if len(marks) == 1 or ("." not in digits and "," not in digits) else self._choose()
        if not mark:
            return faults.AMBIGUOUS
        return _stored(Decimal(digits.replace(" ", "").replace(_OTHER[mark], "").replace(mark, ".")))

    def _choose(self) -> str:
        if self._choice is None:
            self.marks = set(self._survey(self.marks))
            self._choice = min(self.marks) if len(self.marks) == 1 else ""
        return self._choice


def plain_numbers(cells: Sequence[float]) -> list[str]:
    lines = written(cells) + "\n"
    if "null" in lines or max(cells) > _SAFE or min(cells) < -_SAFE:
        return [""] * len(cells)
    if "e" in lines or _SEVEN_PLACES.search(lines):
        rounded = map(str, map(_CONTEXT.quantize, map(Decimal, lines.split()), repeat(_MICRO)))
        return _split(("\n".join(map(str.rstrip, rounded, repeat("0"))) + "\n").replace(".\n", "\n"))
    return _split(lines.replace(".0\n", "\n"))


def _split(lines: str) -> list[str]:
    return lines.replace("-0\n", "0\n")[:-1].split("\n")


def degrees(cell: Cell) -> Result:
    text = cell if isinstance(cell, str) else ""
    if found := _SEXAGESIMAL.fullmatch(text):
        sign, whole, minutes, seconds, fraction = found.groups("0")
        total = int(whole) * 3600 + int(minutes) * 60 + int(seconds)
        value = _CONTEXT.divide(Decimal(f"{total}.{fraction}"), -3600 if sign in ("-", "−") else 3600)
    elif _DECIMAL.fullmatch(text := text.replace(",", ".").replace("−", "-")) or type(cell) in (float, int):
        value = Decimal(text or repr(cell))
    else:
        return faults.NOT_DEGREES
    return _stored(value) if value.is_finite() and value.copy_abs() <= 180 else faults.NOT_DEGREES
