"""Which of a workbook's styles turn a number into a date, a time or a duration."""

import re
from collections.abc import Iterable
from functools import lru_cache

from adapters.workbooks import calamine
from adapters.workbooks.calamine import NumberFormat
from adapters.workbooks.faults import oversized

_MAX_STYLES = 500_000
_MAX_CODE = 1_000
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_AMOUNT = re.compile(r"[#?0]|general")
_MOMENT = re.compile(r"yy|s[.,]0")


class Styles:
    def __init__(self, elements: Iterable[tuple[str, dict[str, str]]], *, date1904: bool) -> None:
        self._date1904 = date1904
        self._codes: dict[int, str] = {}
        self._formats: list[int] = []
        for path, attributes in elements:
            if path == "numFmts/numFmt":
                self._codes[index(attributes.get("numFmtId", ""))] = attributes.get("formatCode", "")[:_MAX_CODE]
            elif path == "cellXfs/xf":
                self._formats.append(index(attributes.get("numFmtId", "")))
            if len(self._codes) + len(self._formats) > _MAX_STYLES:
                raise oversized("estilos demais")

    def temporal(self, style: int) -> NumberFormat | None:
        if style >= len(self._formats):
            return None
        key = self._formats[style]
        number_format = NumberFormat(key, self._codes.get(key), self._date1904)
        return number_format if _is_temporal(number_format) else None


def index(text: str) -> int:
    """Exporters leave these attributes empty to mean the first."""
    return int(text) if text.isdecimal() and len(text) < 10 else 0


@lru_cache(maxsize=1024)
def _is_temporal(number_format: NumberFormat) -> bool:
    # calamine takes the unquoted unit of `#,##0.00 m³` or `0 dias` for a month or a day.
    symbols = _LITERAL.sub("", number_format.code or "").partition(";")[0].lower()
    if _AMOUNT.search(symbols) and not _MOMENT.search(symbols):
        return False
    return not isinstance(calamine.decode(b"", [b"<v>45000</v></c>"], number_format)[0], float)
