"""Has calamine decode loose cells, by wrapping them as the one row of a tiny uncompressed workbook."""

import io
import zipfile
from collections.abc import Sequence
from typing import cast
from xml.sax.saxutils import quoteattr

from msgspec import Struct
from python_calamine import CalamineError, CalamineWorkbook, CellError

from adapters.workbooks.faults import damaged
from domain.workbook import Broken, Cell

_RELATIONSHIP = (
    '<Relationships><Relationship Id="r" Target="{}"'
    ' Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}"/></Relationships>'
)
# The grid ends at its last value, so without this one the empty cells before it would be lost.
_SHEET = b"<worksheet><sheetData><row>%s<c><v>0</v></c></row></sheetData></worksheet>"


class NumberFormat(Struct, frozen=True):
    id: int
    code: str | None
    """`None` for one that is built in."""
    date1904: bool


def decode(kind: bytes, bodies: Sequence[bytes], number_format: NumberFormat | None = None) -> list[Cell]:
    """`kind` is the cells' `t`, or empty; a body is what follows a cell's opening tag."""
    opening = b"<c%s%s>" % (b' t="%s"' % kind if kind else b"", b' s="0"' if number_format else b"")
    book = _workbook(_SHEET % opening.join([b"", *bodies]), number_format)
    try:
        sheet = CalamineWorkbook.from_filelike(book).get_sheet_by_index(0, load_merged_cells=False)
        ((*cells, _),) = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, ValueError) as error:
        raise damaged() from error
    if len(cells) != len(bodies):
        raise damaged()
    if kind == b"e":
        return [Broken(cell.value) if isinstance(cell, CellError) else cell for cell in cells]
    return cast("list[Cell]", cells)


def _workbook(sheet: bytes, number_format: NumberFormat | None) -> io.BytesIO:
    date1904 = int(bool(number_format and number_format.date1904))
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as parts:
        parts.writestr("_rels/.rels", _RELATIONSHIP.format("xl/workbook.xml", "officeDocument"))
        parts.writestr("xl/_rels/workbook.xml.rels", _RELATIONSHIP.format("worksheets/a.xml", "worksheet"))
        parts.writestr(
            "xl/workbook.xml",
            f'<workbook><workbookPr date1904="{date1904}"/><sheets><sheet name="a" r:id="r"/></sheets></workbook>',
        )
        parts.writestr("xl/worksheets/a.xml", sheet)
        if number_format:
            key, code = f'numFmtId="{number_format.id}"', number_format.code
            custom = f"<numFmts><numFmt {key} formatCode={quoteattr(code)}/></numFmts>" if code else ""
            parts.writestr("xl/styles.xml", f"<styleSheet>{custom}<cellXfs><xf {key}/></cellXfs></styleSheet>")
    book.seek(0)
    return book
