"""Has calamine decode loose cells, by wrapping them as the one row of a tiny uncompressed workbook."""

import io
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import cast
from xml.sax.saxutils import quoteattr

from isal.isal_zlib import crc32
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
    """A stored zip, packed here because zipfile takes longer over it than calamine takes over the cells."""
    entries, directory = bytearray(), bytearray()
    parts = {**_other_parts(number_format), b"xl/worksheets/a.xml": sheet}
    for name, content in parts.items():
        facts = struct.pack("<H8x3LH2x", 20, crc32(content), len(content), len(content), len(name))
        directory += b"PK\1\2\x14\0%s%s%s" % (facts, struct.pack("<10xL", len(entries)), name)
        entries += b"PK\3\4%s%s%s" % (facts, name, content)
    end = struct.pack("<4s4x2H2L2x", b"PK\5\6", len(parts), len(parts), len(directory), len(entries))
    return io.BytesIO(entries + directory + end)


@lru_cache(maxsize=64)
def _other_parts(number_format: NumberFormat | None) -> dict[bytes, bytes]:
    date1904 = int(bool(number_format and number_format.date1904))
    parts = {
        "_rels/.rels": _RELATIONSHIP.format("xl/workbook.xml", "officeDocument"),
        "xl/_rels/workbook.xml.rels": _RELATIONSHIP.format("worksheets/a.xml", "worksheet"),
        "xl/workbook.xml": (
            f'<workbook><workbookPr date1904="{date1904}"/><sheets><sheet name="a" r:id="r"/></sheets></workbook>'
        ),
    }
    if number_format:
        key, code = f'numFmtId="{number_format.id}"', number_format.code
        custom = f"<numFmts><numFmt {key} formatCode={quoteattr(code)}/></numFmts>" if code else ""
        parts["xl/styles.xml"] = f"<styleSheet>{custom}<cellXfs><xf {key}/></cellXfs></styleSheet>"
    return {name.encode(): xml.encode() for name, xml in parts.items()}
