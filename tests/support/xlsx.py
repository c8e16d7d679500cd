"""Workbooks written by hand, for what no writer library would save, and the two ways of reading them back."""

import io
import zipfile

from python_calamine import CalamineWorkbook, CellError

from adapters.workbooks import CalamineWorkbooks
from domain.workbook import Broken

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            member = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, (2025, 9, 1, 12, 0, 0))
            archive.writestr(member, content, method)
    return file.getvalue()


def parts(rows, *, strings=(), formats=(14,), settings="", tail=""):
    """`strings` are the insides of `<si>`. Style 0 is General, and then comes one for each id or code in `formats`."""
    ids = [164 + place if isinstance(code, str) else code for place, code in enumerate(formats)]
    codes = "".join(
        f"<numFmt numFmtId=\"{key}\" formatCode='{code}'/>"
        for key, code in zip(ids, formats, strict=True)
        if key != code
    )
    styles = "".join(f'<xf numFmtId="{key}"/>' for key in (0, *ids))
    return {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relationships(
            worksheet="worksheets/sheet1.xml", styles="styles.xml", sharedStrings="sharedStrings.xml"
        ),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{OFFICE}">{settings}'
        '<sheets><sheet name="Dados" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
        STRINGS: f'<sst xmlns="{MAIN}">{"".join(f"<si>{text}</si>" for text in strings)}</sst>',
        SHEET: f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{tail}</worksheet>',
    }


def _relationships(**targets):
    links = "".join(f'<Relationship Id="{kind}" Type="{OFFICE}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f"<Relationships>{links}</Relationships>"


def xlsx(rows, **options):
    return zipped(parts(rows, **options))


def grid(rows, first=1):
    """The XML of rows of cells, each given as what follows its `r=`; `None` leaves it out."""
    return "".join(
        f'<row r="{number}">'
        + "".join(f'<c r="{chr(65 + at)}{number}"{cell}' for at, cell in enumerate(row) if cell)
        + "</row>"
        for number, row in enumerate(rows, first)
    )


def cells_of(blocks):
    """The non-empty cells, by row number and column."""
    return {
        (number, column): cell
        for block in blocks
        for column, tokens in block.columns.items()
        for number, cell in zip(block.numbers, block.decode(tokens), strict=True)
        if cell != ""
    }


def streamed(content, *slice_size):
    """The cells of each sheet, as the adapter reads them. Its head must agree with its blocks."""
    with CalamineWorkbooks(*slice_size).open(io.BytesIO(content)) as sheets:
        heads = [sheet.head() for sheet in sheets]
        found = {sheet.name: cells_of(sheet.blocks(0)) for sheet in sheets}
    for head, cells in zip(heads, found.values(), strict=True):
        numbers = sorted({number for number, _ in cells})[:30]
        in_head = {(row.number, column): cell for row in head for column, cell in row.cells.items()}
        assert in_head == {place: cell for place, cell in cells.items() if place[0] in numbers}
    return found


def whole(content):
    """The cells of each sheet, as python-calamine reads them on its own."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [book.get_sheet_by_name(tab.name, load_merged_cells=False) for tab in book.sheets_metadata]
    return {
        sheet.name: {
            (number, column): Broken(cell.value) if isinstance(cell, CellError) else cell
            for number, row in enumerate(sheet.to_python(skip_empty_area=False, preserve_errors=True), 1)
            for column, cell in enumerate(row)
            if cell != ""
        }
        for sheet, tab in zip(sheets, book.sheets_metadata, strict=True)
        if tab.typ == type(tab.typ).WorkSheet
    }
