"""Bytes that are too many for memory: kept in a temporary file, and known by their SHA-256."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from msgspec import Struct

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CHUNK = 256 * 1024


class Content(Struct, frozen=True):
    """A stretch of a file. Several threads may read it at once."""

    file: IO[bytes]
    start: int
    size: int
    checksum: str

    def chunks(self) -> Iterator[bytes]:
        end = self.start + self.size
        for offset in range(self.start, end, CHUNK):
            yield os.pread(self.file.fileno(), min(CHUNK, end - offset), offset)


def spool(chunks: Iterable[bytes], file: IO[bytes]) -> Content:
    """Appends to `file`, hashing on the way."""
    start, digest = file.seek(0, os.SEEK_END), hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
        file.write(chunk)
    file.flush()
    return Content(file, start, file.tell() - start, digest.hexdigest())


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, CHUNK), b"")
