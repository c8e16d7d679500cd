"""Uploads that are each just past one limit, as `{name: bytes}`."""

import io
import zipfile

from tests.support.planilhas import goals
from tests.support.system import zipped

MIB = 1024 * 1024


def declaring(content, name, size):
    """A zip whose directory gives this unpacked size for one more entry. Limits are judged on what is declared."""
    file = io.BytesIO(content)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(MIB))
        archive.getinfo(name).file_size = size
    return file.getvalue()


UPLOADS = {
    "request": lambda: {"lote.zip": bytes(50 * MIB + 1)},
    "entries": lambda: {"lote.zip": zipped({f"meta {n}.xlsx": b"" for n in range(1001)})},
    "workbooks": lambda: {"lote.zip": declaring(zipped({"meta.xlsx": goals(0)}), "meta 2.xlsx", 500 * MIB)},
    "unpacked": lambda: {"meta.xlsx": declaring(goals(0), "xl/worksheets/sheet2.xml", 2048 * MIB + 1)},
}


def lying_zip():
    """It declares a thousandth of what an entry unpacks to."""
    return {"lote.zip": declaring(zipped({"meta.xlsx": goals(0)}), "meta 2.xlsx", 1000)}
