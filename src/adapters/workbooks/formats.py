"""What a file is when it is no .xlsx, and what to tell the person who sent it."""

import csv
import re
import zipfile
from typing import IO

from adapters.workbooks import zips
from adapters.workbooks.faults import SAVE_AS_XLSX, damaged
from application.ports.workbooks import NotASpreadsheet
from domain.errors import Codigo, Refusal

_SAMPLE = 64 * 1024
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_BINARY = re.compile(r"^%PDF|^\{\\rtf|[\x00-\x08]")
_PUNCTUATION = re.compile(r"[,;](?: |$)")
_DOCUMENT_MARKS = {"[content_types].xml", "_rels/.rels", "xl/workbook.xml", "mimetype"}


def is_document(archive: zipfile.ZipFile) -> bool:
    """Whether the zip is one Office or OpenDocument file, rather than a folder of files."""
    return any(name.lower().replace("\\", "/") in _DOCUMENT_MARKS for name in archive.namelist())


def starts_as_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(4) == b"PK\x03\x04"


def of_zip(archive: zipfile.ZipFile) -> Refusal:
    """For a whole zip that has no workbook in XML."""
    names = archive.namelist()
    if not is_document(archive):
        return Refusal(Codigo.ZIP_INVALIDO, "Há um zip dentro do zip. Extraia as planilhas e compacte-as num zip só.")
    if "xl/workbook.bin" in names:
        return _wrong("uma pasta de trabalho binária (.xlsb)")
    if "mimetype" in names:
        kind = next(zips.inflate(archive, archive.getinfo("mimetype"), 100, damaged), b"")
        return _wrong("uma planilha OpenDocument (.ods)") if b"spreadsheet" in kind else _other()
    return damaged() if any(name.startswith("xl/") for name in names) else _other()


def of_file(file: IO[bytes]) -> Refusal:
    """For anything but a whole zip."""
    if starts_as_zip(file):
        return damaged()
    file.seek(0)
    sample = file.read(_SAMPLE)
    if sample.startswith(_COMPOUND_FILE):
        return _of_compound_file(file)
    wide = sample.startswith((b"\xff\xfe", b"\xfe\xff"))
    return _of_text(sample.decode("utf-16" if wide else "utf-8-sig", "replace").lstrip())


def _of_compound_file(file: IO[bytes]) -> Refusal:
    """Old Office files, Thumbs.db and workbooks with a password share this container; their streams' names differ."""
    names = ("WordDocument", "PowerPoint Document", "EncryptedPackage", "Workbook", "Book")
    entries = {f"{name}\0".encode("utf-16-le"): name for name in names}
    found: set[str] = set()
    file.seek(0)
    # The directory's entries are aligned, so none straddles two chunks.
    while chunk := file.read(zips.MIB):
        found.update(name for entry, name in entries.items() if entry in chunk)
    if "EncryptedPackage" in found:
        return Refusal(
            Codigo.ARQUIVO_MALFORMADO,
            "O arquivo está protegido por senha. Abra-o no Excel, remova a senha e salve como .xlsx.",
        )
    return _wrong("uma planilha do Excel 97-2003 (.xls)") if found and found <= {"Workbook", "Book"} else _other()


def _of_text(text: str) -> Refusal:
    if _BINARY.search(text):
        return _other()
    if text.startswith(("<", "MIME-Version")):
        markup = text.lower()
        page = _wrong("uma página HTML" if "<workbook" not in markup else "uma planilha XML 2003")
        if "<table" in markup:
            return page
        return NotASpreadsheet(page.codigo, page.detail) if "<html" in markup else _other()
    return _wrong("um texto separado por vírgula ou ponto e vírgula (.csv)") if _is_csv(text) else _other()


def _is_csv(text: str) -> bool:
    """Most lines have the same number of fields, once the commas that are punctuation are left out."""
    lines = [_PUNCTUATION.sub("", line) for line in text.splitlines() if line.strip()][:30]
    for delimiter in ";,\t":
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter)]
        if any(width > 1 and widths.count(width) > max(1, len(widths) / 2) for width in widths):
            return True
    return False


def _wrong(kind: str) -> Refusal:
    return Refusal(Codigo.ARQUIVO_MALFORMADO, f"O arquivo é {kind}, e só .xlsx é aceito. {SAVE_AS_XLSX}")


def _other() -> Refusal:
    return NotASpreadsheet(
        Codigo.ARQUIVO_MALFORMADO,
        "O conteúdo do arquivo não é uma planilha, ou está corrompido. Exporte-o de novo como .xlsx.",
    )
