"""The smallest workbooks that load, that fail, and that weigh what a test needs."""

import datetime as dt
import io
import random
import zipfile

import xlsxwriter

HEADER = ["Período", "Vendedor", "Meta"]


def workbook(rows, sheet="Planilha"):
    """The same rows give the same bytes."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": dt.datetime(2025, 9, 1, tzinfo=dt.UTC)})
        tab = book.add_worksheet(sheet)
        for number, row in enumerate(rows):
            tab.write_row(number, 0, row)
    return file.getvalue()


def goals(amount, month="09/2025"):
    """A `META`, under a name that has "meta". An `amount` that is no number makes it end in `ERRO`."""
    return workbook([HEADER, [month, "Ana", amount]])


def padded(content, size, seed=0):
    """With a picture of about `size` bytes that do not compress."""
    file = io.BytesIO(content)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(zipfile.ZipInfo("xl/media/image1.png"), random.Random(seed).randbytes(size))
    return file.getvalue()
