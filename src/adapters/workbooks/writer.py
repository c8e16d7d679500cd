"""Workbooks written by XlsxWriter, a row at a time."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from application.ports.writer import Column, Style, Tab, Value

_SHEET_ROWS = 1_048_576
_TITLE_LENGTH = 31
_DIGITS = 15
"""Excel keeps no more of a number."""
_MEASURED_ROWS = 100

# Format codes are stored in this neutral form; Excel shows them with the reader's separators, as in 1.234,56.
_FORMATS = {
    Style.GENERAL: "General",
    Style.TEXT: "@",
    Style.NUMBER: "#,##0.00####",
    Style.DATE: "dd/mm/yyyy",
    Style.MONTH: "mm/yyyy",
}
# The time of writing would make every copy a different file, and so never a duplicate.
_CREATED = dt.datetime(2000, 1, 1, tzinfo=dt.UTC)


class XlsxWorkbookWriter:
    def __init__(self, sheet_rows: int = _SHEET_ROWS) -> None:
        self._room = sheet_rows - 1

    def write(self, file: IO[bytes], tabs: Iterable[Tab]) -> None:
        # XlsxWriter's own scratch files would outlive a failure.
        with TemporaryDirectory() as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "remove_timezone": True}
            with Workbook(file, options) as book:
                book.set_properties({"created": _CREATED})
                for tab in tabs:
                    for title, rows in self._pages(tab):
                        _write_sheet(book, title, tab.columns, rows)

    def _pages(self, tab: Tab) -> Iterator[tuple[str, Iterator[Sequence[Value]]]]:
        rows = iter(tab.rows)
        yield tab.title[:_TITLE_LENGTH], islice(rows, self._room)
        for page, first in zip(count(2), rows):
            suffix = f" ({page})"
            yield tab.title[: _TITLE_LENGTH - len(suffix)] + suffix, chain([first], islice(rows, self._room - 1))


def _write_sheet(book: Workbook, title: str, columns: Sequence[Column], rows: Iterator[Sequence[Value]]) -> None:
    sheet = book.add_worksheet(title)
    formats = {style: book.add_format({"num_format": code}) for style, code in _FORMATS.items()}
    bold = book.add_format({"bold": True, "bg_color": "#E8EEF4", "bottom": 1})
    first = list(islice(rows, _MEASURED_ROWS))
    for x, column in enumerate(columns):
        sheet.set_column(x, x, _width(column, [row[x] for row in first]), formats[column.style])
        sheet.write_string(0, x, column.header, bold)
    sheet.freeze_panes(1, 0)
    # Codes are text on purpose, so Excel need not offer to turn them into numbers.
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    dates = [formats[Style.MONTH if column.style is Style.MONTH else Style.DATE] for column in columns]
    for y, row in enumerate(chain(first, rows), 1):
        for x, value in enumerate(row):
            if isinstance(value, dt.date):
                sheet.write_datetime(y, x, value, dates[x])
            elif value is not None:
                _write_cell(sheet, y, x, value)


def _write_cell(sheet: Worksheet, y: int, x: int, value: str | int | float | Decimal) -> None:
    if isinstance(value, str):
        sheet.write_string(y, x, value)
    elif isinstance(value, bool):
        sheet.write_boolean(y, x, value)
    elif isinstance(value, float) or len(str(value).replace(".", "").strip("-0")) <= _DIGITS:
        sheet.write_number(y, x, value)
    else:
        sheet.write_string(y, x, str(value).replace(".", ","))


def _width(column: Column, values: Sequence[Value]) -> int:
    """A number or a date that does not fit is shown as ####, so there is room to spare."""
    longest = max(len(str(value)) for value in (column.header, *values))
    return min(max(longest + 3, 16 if column.style is Style.NUMBER else 13), 60)
