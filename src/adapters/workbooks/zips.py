"""Reading a zip that cannot be trusted: nothing that it declares is believed, or allocated."""

import copy
import struct
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import IO, cast

from isal import igzip_lib, isal_zlib

from domain.errors import Codigo, Refusal

MIB = 1 << 20
ENCRYPTED = 0x1
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

_DIRECTORY_LIMIT = 2 * MIB
_SPANNING_MARK = 4
_AHEAD = 3
_DAMAGE: tuple[type[Exception], ...] = (
    zipfile.BadZipFile,
    cast("type[Exception]", igzip_lib.IsalError),
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile | None:
    """`None` unless the file is a whole zip. It borrows the file, and has nothing of its own to close."""
    try:
        # zipfile reads a directory of any size before it can be asked how large that is.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if not end:
            return None
        entries, directory_size = end[4:6]
        if directory_size > _DIRECTORY_LIMIT:
            raise too_many_entries()
        archive = zipfile.ZipFile(file, metadata_encoding="cp850")
    except _DAMAGE:
        return None
    members = archive.infolist()
    # Of a truncated zip, zipfile opens the last zip stored inside, which starts further on.
    starts_here = min((member.header_offset for member in members), default=0) in (0, _SPANNING_MARK)
    overlaps = sum(member.compress_size for member in members) > file.seek(0, 2)
    return archive if starts_here and not overlaps and len(members) == entries else None


def too_many_entries() -> Refusal:
    return Refusal(Codigo.LIMITE_EXCEDIDO, "O zip tem mais de 1.000 arquivos. Divida-o em envios menores.")


def inflate(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int, fault: Callable[[], Refusal]
) -> Iterator[bytes]:
    """The member's bytes, at most `size` at a time. Raises `fault()` if they are not what the zip declares."""
    left, crc = member.file_size, 0
    try:
        for chunk in _chunks(archive, member, size):
            left -= len(chunk)
            if left < 0:
                break
            crc = isal_zlib.crc32(chunk, crc)
            yield chunk
    except _DAMAGE as error:
        raise fault() from error
    if left or crc != member.CRC:
        raise fault()


def ahead(chunks: Iterator[bytes], thread: Executor) -> Iterator[bytes]:
    """Inflating releases the GIL, so one other thread keeps a few chunks ready."""
    ready = deque(thread.submit(next, chunks, b"") for _ in range(_AHEAD))
    while chunk := ready.popleft().result():
        ready.append(thread.submit(next, chunks, b""))
        yield chunk


def _chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, size: int) -> Iterator[bytes]:
    # zipfile is asked for the bytes as they are stored, because isal inflates them in under half of zlib's time.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    with archive.open(stored) as source:
        if member.compress_type == zipfile.ZIP_STORED:
            yield from iter(lambda: source.read(size), b"")
            return
        inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)
        while not inflater.eof:
            hungry = inflater.needs_input
            packed = source.read(size) if hungry else b""
            if chunk := inflater.decompress(packed, size):
                yield chunk
            elif hungry and not packed:
                return
