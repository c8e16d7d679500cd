"""Days and months. Text is read day first."""

import datetime as dt
import re
from collections.abc import Sequence

from domain.cells import faults
from domain.cells.faults import Result
from domain.text import fold
from domain.workbook import Cell

_YEARS = range(1950, 2101)
"""Any other is a slip of the finger, or a small number with a date's format."""

LAST_DAY = f"{_YEARS[-1]}-12-31"

_EPOCHS = {False: dt.date(1899, 12, 30).toordinal(), True: dt.date(1904, 1, 1).toordinal()}
_FIRST_SERIAL, _END_SERIAL = (dt.date(year, 1, 1).toordinal() for year in (1990, 2101))

_MONTH_NAMES = "JANEIRO FEVEREIRO MARCO ABRIL MAIO JUNHO JULHO AGOSTO SETEMBRO OUTUBRO NOVEMBRO DEZEMBRO"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
}
_GAP = r"(?:\.? DE |\.? ?[-/] ?|\. ?| )"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_DAY_FORMS = (
    re.compile(rf"(?P<day>[0-9]{{1,2}}){_GAP}(?P<month>[0-9]{{1,2}}|[A-Z]+){_GAP}{_YEAR}"),
    re.compile(r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})"),
)
_MONTH_FORMS = (
    re.compile(rf"(?P<month>[A-Z]+){_GAP}?{_YEAR}"),
    re.compile(rf"(?P<month>[0-9]{{1,2}}){_GAP}(?P<year>[0-9]{{4}})"),
    re.compile(r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})"),
)
# AM and PM are left out on purpose: they come with dates that put the month first.
_TIME = re.compile(
    r"[T ](?:- |às )?[0-9]{1,2}+[:h][0-9]{2}(?::[0-9]{2}(?:[.,][0-9]++)?+)?+(?:Z| ?[-+][0-9]{2}(?::?[0-9]{2})?)?$", re.M
)
_FIRST_OF_MONTH_IN_ENGLISH = re.compile(r"(?:0?[2-9]|1[0-2])[-/.]0?1[-/.]")
_SERIAL = re.compile(r"[0-9](?!0[1-9]|1[0-2])[0-9]{4}")
"""As text. 50925 is left out, for it may be 05/09/25 without its slashes."""
_MONTH_AND_YEAR = re.compile(r"[0-9]20[0-9]{2}(?:\.0)?")
"""What Excel makes of 052025. As a serial it is a day of 2042."""


def day(date1904: bool, last: str, cell: Cell) -> Result:
    value = ""
    if isinstance(cell, str) and _SERIAL.fullmatch(cell):
        cell = int(cell)
    if isinstance(cell, str):
        value = _written(_TIME.sub("", cell).rstrip(" ,"), _DAY_FORMS)
    elif isinstance(cell, dt.date) and cell.year in _YEARS:
        value = dt.date.isoformat(cell)
    elif isinstance(cell, int | float) and _FIRST_SERIAL <= _EPOCHS[date1904] + cell // 1 < _END_SERIAL:
        value = dt.date.fromordinal(_EPOCHS[date1904] + int(cell)).isoformat()
    return faults.FUTURE if value > last else value or faults.NOT_DATE


def month(date1904: bool, cell: Cell) -> Result:
    if _MONTH_AND_YEAR.fullmatch(str(cell)):
        return faults.NOT_MONTH
    if isinstance(value := day(date1904, LAST_DAY, cell), str):
        # Read day first, every month of an American export would be January.
        doubtful = isinstance(cell, str) and _FIRST_OF_MONTH_IN_ENGLISH.match(cell)
        return faults.DOUBTFUL_MONTH if doubtful else f"{value[:7]}-01"
    return (isinstance(cell, str) and _written(cell, _MONTH_FORMS)) or faults.NOT_MONTH


def plain_days(last: str, cells: Sequence[str]) -> list[str]:
    """With their times, the cells of one day all differ; without them they are few."""
    texts = _TIME.sub("", "\n".join(cells)).split("\n")
    if len(texts) != len(cells):
        return [""] * len(cells)
    days = {text: value if (value := _written(text, _DAY_FORMS)) <= last else "" for text in set(texts)}
    return list(map(days.__getitem__, texts))


def _written(text: str, forms: tuple[re.Pattern[str], ...]) -> str:
    text = fold(text)
    found = next(filter(None, (form.fullmatch(text) for form in forms)), None)
    if not found:
        return ""
    year = int(found["year"])
    if len(found["year"]) == 2:
        year += 2000 if year < 70 else 1900
    try:
        date = dt.date(year, _MONTHS.get(found["month"], 0), int(found.groupdict().get("day", 1)))
    except ValueError:
        return ""
    return date.isoformat() if year in _YEARS else ""
