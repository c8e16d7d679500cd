"""Opening what people send."""

import datetime as dt
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import IO, Protocol

from domain.errors import Refusal
from domain.workbook import Sheet


class NotASpreadsheet(Refusal):
    """The content is no spreadsheet of any format (a PDF, a .docx, an image, nothing), so it may be set aside."""


class Entry(Protocol):
    """One file of an upload. Its bytes are not unpacked until they are asked for."""

    @property
    def path(self) -> str:
        """With its folders, in NFC. It is only ever text."""

    @property
    def modified(self) -> dt.datetime: ...

    @property
    def size(self) -> int:
        """As declared; `content` refuses an entry that lies about it."""

    def content(self) -> AbstractContextManager[IO[bytes]]:
        """A seekable file, in memory that does not follow its size."""


class Workbooks(Protocol):
    """Both methods raise `Refusal`, saying what the file is and how to save it."""

    def unpack(self, name: str, upload: IO[bytes]) -> AbstractContextManager[Sequence[Entry]]:
        """The files of a zip, or the upload itself if it is a bare workbook."""

    def open(self, content: IO[bytes]) -> AbstractContextManager[Sequence[Sheet]]:
        """The worksheets, hidden ones included. What is no spreadsheet at all raises `NotASpreadsheet`."""
