"""The files of an upload: those of a zip, or the upload itself."""

import datetime as dt
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

from msgspec import Struct

from adapters.workbooks import formats, zips
from adapters.workbooks.zips import MIB
from application.ports.workbooks import NotASpreadsheet
from domain.errors import Codigo, Refusal

MAX_FILES = 1_000
MAX_BYTES = 500 * MIB

_UTF8_NAME = 0x800
_UNDATED = dt.datetime(1980, 1, 1, tzinfo=dt.UTC)
_UNSTORABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv")


class File(Struct, frozen=True):
    path: str
    modified: dt.datetime
    size: int
    content: Callable[[], AbstractContextManager[IO[bytes]]]


def files(name: str, upload: IO[bytes]) -> list[File]:
    archive = zips.open_zip(upload)
    if not _is_bare(name, upload, archive):
        return _zipped(archive)
    return [File(_path(name), _UNDATED, upload.seek(0, 2), partial(_rewound, upload))]


def _is_bare(name: str, upload: IO[bytes], archive: zipfile.ZipFile | None) -> bool:
    if archive:
        return formats.is_document(archive)
    # The name only picks the wording for what cannot be read either way: a broken workbook, or a broken zip.
    if name.lower().endswith(_WORKBOOK_SUFFIXES):
        return True
    return not formats.starts_as_zip(upload) and not isinstance(formats.of_file(upload), NotASpreadsheet)


def _zipped(archive: zipfile.ZipFile | None) -> list[File]:
    if not archive:
        raise _broken()
    named = [(path, member) for member in archive.infolist() if not (path := _path(_name(member))).endswith("/")]
    if len(named) > MAX_FILES:
        raise zips.too_many_entries()
    if sum(member.file_size for _, member in named) > MAX_BYTES:
        raise Refusal(Codigo.LIMITE_EXCEDIDO, "Os arquivos do zip somam mais de 500 MiB. Divida-o em envios menores.")
    if any(member.flag_bits & zips.ENCRYPTED for _, member in named):
        raise Refusal(Codigo.ZIP_INVALIDO, "O zip está protegido por senha. Compacte as planilhas de novo, sem senha.")
    if any(member.compress_type not in zips.METHODS for _, member in named):
        raise Refusal(
            Codigo.ZIP_INVALIDO,
            "O zip usa um método de compressão incomum. Compacte as planilhas de novo, com o método padrão (Deflate).",
        )
    return [File(path, _modified(m), m.file_size, partial(_unpacked, archive, m)) for path, m in named]


def _broken() -> Refusal:
    return Refusal(
        Codigo.ZIP_INVALIDO,
        "O arquivo não é um zip, ou está corrompido ou incompleto. Envie um .xlsx, ou compacte as planilhas de novo.",
    )


def _name(member: zipfile.ZipInfo) -> str:
    """Without the flag, macOS writes UTF-8 and Windows Explorer in Brazil cp850."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.orig_filename.encode("cp850").decode()
    return member.orig_filename


def _path(name: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", name).replace("\\", "/"))


def _modified(member: zipfile.ZipInfo) -> dt.datetime:
    """A zip keeps no time zone, and these times are only compared with each other."""
    try:
        return dt.datetime(*member.date_time, tzinfo=dt.UTC)
    except ValueError:
        return _UNDATED


@contextmanager
def _rewound(upload: IO[bytes]) -> Iterator[IO[bytes]]:
    upload.seek(0)
    yield upload


@contextmanager
def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with SpooledTemporaryFile(MIB) as file:
        for chunk in zips.inflate(archive, member, MIB, _broken):
            file.write(chunk)
        file.seek(0)
        yield file
