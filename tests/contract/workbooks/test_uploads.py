"""Zips, and the files that are no .xlsx."""

import datetime as dt
import io
import struct
import tracemalloc
import unicodedata
import zipfile

import pytest

from adapters.workbooks import CalamineWorkbooks
from application.ports.workbooks import NotASpreadsheet
from domain.errors import Codigo, Refusal
from tests.support.xlsx import grid, streamed, xlsx, zipped

BOOK = xlsx(grid([["><v>1</v></c>"]]))
MIB = 1 << 20
FLAGS, METHOD, DATE, SIZE = (8, "<H"), (10, "<H"), (14, "<H"), (24, "<I")


def compound_file(*streams):
    entries = b"".join(name.encode("utf-16-le").ljust(128, b"\0") for name in ("Root Entry", *streams))
    return bytes.fromhex("d0cf11e0a1b11ae1").ljust(512, b"\0") + entries


WRONG_FORMATS = [
    (".xls)", compound_file("Workbook")),
    ("senha", compound_file("EncryptionInfo", "EncryptedPackage")),
    (".xlsb", zipped({"[Content_Types].xml": "<Types/>", "xl/workbook.bin": "segredo"})),
    (".ods", zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": "segredo"})),
    (".csv", "Relatório\nFilial;Valor\nsegredo;1,5\n2;3\n".encode("cp1252")),
    (".csv", b'Filial,Valor\r\n"segredo, ltda",1.5\r\n'),
    (".csv", "Filial\tValor\nsegredo\t1\n".encode("utf-16")),
    ("HTML", "\n<html><table><tr><td>segredo".encode("utf-8-sig")),
    ("XML 2003", b'<?xml version="1.0"?><Workbook><Worksheet><Table>segredo'),
]


def unpacked(upload, name="lote.zip"):
    with CalamineWorkbooks().unpack(name, io.BytesIO(upload)) as entries:
        found = {}
        for entry in entries:
            with entry.content() as content:
                found[entry.path] = content.read()
            assert entry.size == len(found[entry.path])
        return found


def refused(read, *arguments):
    with pytest.raises(Refusal) as raised:
        read(*arguments)
    assert "segredo" not in raised.value.detail
    return raised.value


def declaring(upload, field, value):
    """With a field changed in the last entry of the directory."""
    changed = bytearray(upload)
    struct.pack_into(field[1], changed, upload.rindex(b"PK\x01\x02") + field[0], value)
    return bytes(changed)


def test_a_zip_gives_its_files_and_not_its_folders():
    upload = zipped({"set/": "", "set/a.xlsx": BOOK, "b.pdf": "%PDF", "vazio": ""})
    assert unpacked(upload, "named.xlsx") == {"set/a.xlsx": BOOK, "b.pdf": b"%PDF", "vazio": b""}
    assert unpacked(zipped({})) == {}


def test_a_bare_workbook_is_not_copied():
    upload = io.BytesIO(BOOK)
    with CalamineWorkbooks().unpack("Relato\u0301rio\0.zip", upload) as (entry,), entry.content() as content:
        assert (entry.path, entry.size, content.tell()) == ("Relatório.zip", len(BOOK), 0)
        assert content is upload
    assert not upload.closed


@pytest.mark.parametrize(
    "raw",
    [
        "set/Relatório.xlsx".encode(),
        "set/Relatório.xlsx".encode("cp850"),
        unicodedata.normalize("NFD", "set/Relatório.xlsx").encode(),
        "set\\Relatório.xlsx".encode("cp850"),
        "set/Rela\0tório\n.xlsx".encode(),
    ],
)
def test_names_without_the_flag(raw):
    upload = zipped({"?" * len(raw): "x"}).replace(b"?" * len(raw), raw)
    assert list(unpacked(upload)) == ["set/Relatório.xlsx"]


def test_a_name_with_the_flag_is_not_guessed_at():
    assert list(unpacked(zipped({"├®.xlsx": "x", "../Ac\u0327a\u0303o.xlsx": "x"}))) == ["├®.xlsx", "../Ação.xlsx"]


@pytest.mark.parametrize(("date", "expected"), [(0x5B21, (2025, 9, 1, 12)), (0, (1980, 1, 1))])
def test_modification_time(date, expected):
    with CalamineWorkbooks().unpack("a.zip", io.BytesIO(declaring(zipped({"a": "x"}), DATE, date))) as (entry,):
        assert entry.modified == dt.datetime(*expected, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    ("says", "upload"),
    [
        ("não é um zip", b""),
        ("não é um zip", b"%PDF-1.7 segredo"),
        ("incompleto", zipped({"a.xlsx": BOOK})[:-30]),
        ("incompleto", zipped({"a.xlsx": BOOK, "b.xlsx": BOOK}, zipfile.ZIP_STORED)[:-30]),
        ("corrompido", zipped({"a.xlsx": "segredo"}, zipfile.ZIP_STORED).replace(b"segredo", b"segreda")),
        ("corrompido", declaring(zipped({"a.xlsx": BOOK}), SIZE, len(BOOK) + 1)),
        ("senha", declaring(zipped({"a.xlsx": BOOK}), FLAGS, 1)),
        ("compressão", declaring(zipped({"a.xlsx": BOOK}), METHOD, zipfile.ZIP_LZMA)),
    ],
    ids=["empty", "pdf", "truncated", "inner workbook", "checksum", "short", "encrypted", "method"],
)
def test_invalid_zips(says, upload):
    refusal = refused(unpacked, upload)
    assert refusal.codigo is Codigo.ZIP_INVALIDO
    assert says in refusal.detail


def test_a_zip_inside_the_zip():
    refusal = refused(streamed, zipped({"a.xlsx": BOOK}))
    assert (refusal.codigo, type(refusal)) == (Codigo.ZIP_INVALIDO, Refusal)


def test_a_thousand_files_are_the_limit():
    assert len(unpacked(zipped({str(n): "" for n in range(1000)}))) == 1000
    assert refused(unpacked, zipped({str(n): "" for n in range(1001)})).codigo is Codigo.LIMITE_EXCEDIDO


def test_a_huge_directory_is_not_even_read():
    end = struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 1, 1, 3 * MIB, 0, 0)
    assert refused(unpacked, bytes(3 * MIB) + end).codigo is Codigo.LIMITE_EXCEDIDO


def test_declared_sizes_are_refused_before_anything_is_unpacked():
    assert refused(unpacked, declaring(zipped({"a": "x", "b": "x"}), SIZE, 500 * MIB)).codigo is Codigo.LIMITE_EXCEDIDO
    assert refused(streamed, declaring(BOOK, SIZE, 2048 * MIB)).codigo is Codigo.LIMITE_EXCEDIDO


def test_memory_follows_neither_a_files_size_nor_its_lie():
    upload = zipped({"a.xlsx": bytes(40 * MIB)})
    tracemalloc.start()
    try:
        with CalamineWorkbooks().unpack("a.zip", io.BytesIO(upload)) as (entry,), entry.content() as content:
            assert content.seek(0, 2) == 40 * MIB
        assert refused(unpacked, declaring(upload, SIZE, 1000)).codigo is Codigo.ZIP_INVALIDO
        assert tracemalloc.get_traced_memory()[1] < 10 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("says", "content"), WRONG_FORMATS, ids=[says for says, _ in WRONG_FORMATS])
def test_a_wrong_format_is_named_and_so_is_the_way_out(says, content):
    assert unpacked(content, "sem extensão") == {"sem extensão": content}
    refusal = refused(streamed, content)
    assert (refusal.codigo, type(refusal)) == (Codigo.ARQUIVO_MALFORMADO, Refusal)
    assert says in refusal.detail
    assert "salve como" in refusal.detail


def test_a_real_password(real_data):
    assert "senha" in refused(streamed, (real_data / "xlsx" / "pass_protected.xlsx").read_bytes()).detail


def test_a_truncated_bare_workbook_is_a_broken_workbook():
    refusal = refused(streamed, unpacked(BOOK[:-30], "a.xlsx")["a.xlsx"])
    assert (refusal.codigo, type(refusal)) == (Codigo.ARQUIVO_MALFORMADO, Refusal)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"%PDF-1.7\n1,2\n3,4\n",
        b"\x89PNG\r\n\x1a\n\0\0",
        "Olá, seguem as planilhas.\nObrigado\nAté logo\n".encode(),
        "Bom dia,\nSeguem as planilhas de setembro, conforme combinado.\nAtt,\nJoão".encode(),
        b"<html><p>Seguem as planilhas.</p></html>",
        b'<?xml version="1.0"?><nfeProc/>',
        compound_file("Catalog"),
        compound_file("WordDocument", "Workbook"),
        zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"}),
        zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
    ],
    ids=["empty", "pdf", "png", "prose", "letter", "page", "xml", "thumbs.db", "doc", "docx", "odt"],
)
def test_what_is_no_spreadsheet_at_all(content):
    assert isinstance(refused(streamed, content), NotASpreadsheet)
