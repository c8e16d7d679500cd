"""The many ways in which people save the same data. Each one changes an openpyxl sheet whose header is row 1."""

import datetime as dt
import unicodedata
from copy import copy
from decimal import Decimal
from io import BytesIO
from itertools import groupby

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, to_excel

MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro".split()  # noqa: SIM905


def saved(book):
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def workbook(tabs):
    """The bytes of `{title: rows}`."""
    book = openpyxl.Workbook(write_only=True)
    for title, rows in tabs.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return saved(book)


def resaved(path, way):
    book = openpyxl.load_workbook(path)
    for sheet in list(book):
        way(sheet)
    return saved(book)


def data(sheet):
    return [list(row) for row in sheet.iter_rows(min_row=2)]


def rewrite(sheet, rows):
    rows = [list(row) for row in rows]
    sheet.delete_rows(1, sheet.max_row)
    for y, row in enumerate(rows, 1):
        for x, value in enumerate(row, 1):
            if value is not None:
                sheet.cell(y, x, value)


def is_number(value):
    return isinstance(value, int | float)


def each_cell(holds, change):
    def save(sheet):
        for row in data(sheet):
            for cell in row:
                if holds(cell.value):
                    cell.value, cell.number_format = change(cell.value), "General"

    return save


def each_date(change):
    return each_cell(lambda value: isinstance(value, dt.date), change)


def each_number(change):
    return each_cell(is_number, lambda value: change(Decimal(str(value))))


def each_text(change):
    return each_cell(lambda value: isinstance(value, str), change)


def each_header(change):
    def save(sheet):
        for cell in sheet[1]:
            cell.value = change(cell.value)

    return save


def brazilian(text):
    return text.translate(str.maketrans(",.", ".,"))


def unaccented(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def as_typed(text):
    """What Excel makes of a code or a document that is typed without punctuation in an unformatted cell."""
    digits = text.translate(str.maketrans("", "", "./-"))
    return int(digits) if digits.isdigit() else text


def titles(sheet):
    sheet.insert_rows(1, 4)
    sheet["A1"], sheet["A2"], sheet["B2"] = "Distribuidora Exemplo", "Período", "todo"
    sheet["A3"], sheet["B3"] = "Emitido em", dt.date(2025, 11, 3)
    sheet.merge_cells("A1:D1")


def offset(sheet):
    sheet.insert_cols(1, 2)
    sheet.insert_rows(1, 40)


def reversed_columns(sheet):
    rewrite(sheet, (reversed(row) for row in sheet.values))


def extra_columns(sheet):
    header, *rows = sheet.values
    rewrite(sheet, [["Obs.", *header, "Margem %", None], *(["ver", *row, "#DIV/0!", 1] for row in rows)])


def blank_rows(sheet):
    rewrite(sheet, (line for row in sheet.values for line in (row, [], [" "])))


def repeated_headers(sheet):
    header, *rows = sheet.values
    rewrite(sheet, (line for n, row in enumerate(rows) for line in ([row] if n % 7 else [header, row])))


def sums(rows):
    return [sum(column) if all(map(is_number, column)) else None for column in zip(*rows, strict=True)]


def totals(sheet):
    header, *rows = sheet.values
    half, rest = rows[:5], rows[5:]
    rewrite(sheet, [header, *half, ["Subtotal", *sums(half)[1:]], *rest, ["TOTAL GERAL", *sums(rows)[1:]]])


def excel_subtotal(sheet):
    """The Subtotal command and pivot tables put the word last, and may repeat the outer group."""
    header, *rows = sheet.values
    x = header.index("Vendedor") if "Meta" in header else 0
    sheet.append([*rows[-1][:x], f"{rows[-1][x]} Total", *sums(rows)[x + 1 :]])


def unlabelled_sums(sheet):
    sheet.append(sums(list(sheet.values)[1:]))


def merged_cells(sheet):
    for column in sheet.iter_cols(min_row=2):
        for value, run in groupby([(cell.value, cell.row) for cell in column], key=lambda pair: pair[0]):
            numbers, x = [number for _, number in run], column[0].column
            if len(numbers) > 1 and value is not None and not is_number(value):
                sheet.merge_cells(start_row=numbers[0], end_row=numbers[-1], start_column=x, end_column=x)


def several_sheets(sheet):
    """One per branch, month or state."""
    header, *rows = sheet.values
    x = header.index("UF") if "Razão Social" in header else 0
    groups = {}
    for row in rows:
        groups.setdefault(row[x], []).append(row)
    first, *others = groups.values()
    rewrite(sheet, [header, *first])
    for n, group in enumerate(others, 2):
        rewrite(sheet.parent.create_sheet(f"{sheet.title} {n}"), [header, *group])


def hidden_rows_and_columns(sheet):
    sheet.auto_filter.ref = sheet.dimensions
    sheet.column_dimensions["B"].hidden = True
    for number in range(2, sheet.max_row, 2):
        sheet.row_dimensions[number].hidden = True


def hidden_copy(sheet):
    old = sheet.parent.copy_worksheet(sheet)
    old.sheet_state = "hidden"
    each_number(lambda value: value + 1)(old)


def cover_sheet(sheet):
    sheet.parent.create_sheet("Leia-me", 0).append(["Gerado pelo ERP", 2025])


def epoch_1904(sheet):
    sheet.parent.epoch = CALENDAR_MAC_1904


def serials_1904(sheet):
    """Dates that lost their format, in a workbook from an old Mac."""
    each_date(lambda day: to_excel(day, CALENDAR_MAC_1904))(sheet)
    epoch_1904(sheet)


def times_of_day(sheet):
    for row in data(sheet):
        for cell in row:
            if isinstance(cell.value, dt.date):
                cell.value += dt.timedelta(hours=23, minutes=59, seconds=59)


def units_in_the_format(sheet):
    for row in data(sheet):
        for cell in row:
            if is_number(cell.value):
                cell.number_format = "#,##0.00 m³"


def far_formatting(sheet):
    sheet["XFD6000"].font = copy(sheet["A1"].font)


def stray_cell(sheet):
    sheet[f"{get_column_letter(sheet.max_column + 4)}1048576"] = "x"


QUIET = {
    "titles": titles,
    "offset": offset,
    "reversed columns": reversed_columns,
    "extra columns": extra_columns,
    "upper-case headers": each_header(lambda text: unaccented(text).upper()),
    "wrapped lower-case headers": each_header(lambda text: f" {text.lower()} ".replace(" ", "\n", 2)),
    "decomposed accents": each_text(lambda text: unicodedata.normalize("NFD", text)),
    "padded text": each_text(lambda text: f" {text}\N{NO-BREAK SPACE}"),
    "codes as numbers": each_text(as_typed),
    "brazilian text numbers": each_number(lambda value: brazilian(f"{value:,.6f}")),
    "american text numbers": each_number(lambda value: f"{value:,.6f}"),
    "units in the format": units_in_the_format,
    "text dates": each_date(lambda day: f"{day:%d/%m/%Y}"),
    "short text dates": each_date(lambda day: f"{day.day}/{day.month}/{day:%y} 08:30"),
    "named months": each_date(lambda day: f"{day:%d}/{MONTHS[day.month - 1][:3]}/{day:%Y}"),
    "iso dates": each_date(lambda day: f"{day:%Y-%m-%d}"),
    "serial dates": each_date(to_excel),
    "times of day": times_of_day,
    "1904 epoch": epoch_1904,
    "1904 serial dates": serials_1904,
    "blank rows": blank_rows,
    "repeated headers": repeated_headers,
    "merged cells": merged_cells,
    "several sheets": several_sheets,
    "hidden rows and columns": hidden_rows_and_columns,
    "far formatting": far_formatting,
}
"""These call for no warning."""

WARNED = {
    "totals": totals,
    "unlabelled sums": unlabelled_sums,
    "excel's subtotals": excel_subtotal,
    "footer": lambda sheet: sheet.append(["Emitido em 05/09/2025 pelo ERP"]),
    "hidden copy": hidden_copy,
    "cover sheet": cover_sheet,
    "stray cell": stray_cell,
}
"""These have something that is skipped, which the sender is told."""
