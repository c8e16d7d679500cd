"""The parts of an .xlsx, and how they point at each other."""

import posixpath
import zipfile
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from adapters.workbooks import markup, zips
from adapters.workbooks.faults import damaged, oversized
from adapters.workbooks.zips import MIB

MAX_UNPACKED = 2048 * MIB

_MAX_INDEX = 32 * MIB
"""Of a part that is parsed whole before any cell is read."""
_MAX_RELATIONSHIPS = 10_000


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise oversized("mais de 2 GiB depois de descompactada")
        self._archive = archive
        self._parts = {_key(member.filename): member for member in archive.infolist()}

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    def chunks(self, part: str, size: int) -> Iterator[bytes]:
        if part not in self:
            raise damaged()
        yield from zips.inflate(self._archive, self._parts[part], size, damaged)

    def elements(self, part: str) -> Iterator[tuple[str, dict[str, str]]]:
        if part in self and self._parts[part].file_size > _MAX_INDEX:
            raise oversized("estilos ou nomes definidos demais")
        return markup.elements(self.chunks(part, MIB // 4))

    def relationships(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one points at; `""` is the package itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self:
            return {}
        found = (attributes for path, attributes in self.elements(listing) if path == "Relationships/Relationship")
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], _key(link.get("Target", ""), folder))
            for link in islice(found, _MAX_RELATIONSHIPS)
        }


def _key(name: str, folder: str = "") -> str:
    """Part names ignore case, and some writers use backslashes."""
    return posixpath.normpath(posixpath.join("/", folder, unquote(name).replace("\\", "/"))).lstrip("/").lower()
