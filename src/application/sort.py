"""Sorts out an upload: its workbooks with their tipos, what is set aside, and what is at fault."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from msgspec import Struct

from application.content import Content, chunks_of, spool
from application.ports.lotes import Lotes
from application.ports.mappings import Mappings
from application.ports.workbooks import Entry, NotASpreadsheet, Workbooks
from domain.detection import detect
from domain.errors import Codigo, FileFault, Refusal
from domain.layouts import PROFILES
from domain.layouts.model import Profile
from domain.lote import Descartado, Planilha, base_name, claims_to_be_a_spreadsheet, empty, refusal_for, set_aside
from domain.processamento import RETRY
from domain.tipo import TipoArquivo


class Sorted(Struct):
    planilhas: list[Planilha] = []
    contents: dict[str, Content] = {}
    """By checksum."""
    descartados: list[Descartado] = []

    def add(self, entry: Entry, tipo: TipoArquivo, content: Content, *, detected: bool = True) -> None:
        self.planilhas.append(Planilha(entry.path, entry.modified, tipo, content.checksum, detected))
        self.contents[content.checksum] = content


class SortUpload:
    """What a real upload and a dry run have in common."""

    def __init__(self, workbooks: Workbooks, mappings: Mappings, lotes: Lotes) -> None:
        self._workbooks = workbooks
        self._mappings = mappings
        self._lotes = lotes

    @contextmanager
    def __call__(self, name: str, upload: IO[bytes]) -> Iterator[Sorted]:
        """The contents last as long as the block. Raises one `Refusal` that names every file at fault."""
        profiles = {tipo: self._mappings.current(tipo).apply(profile) for tipo, profile in PROFILES.items()}
        found, refused = Sorted(), []
        with TemporaryFile() as store:
            with self._workbooks.unpack(name, upload) as entries:
                for entry in entries:
                    try:
                        self._take(entry, profiles, store, found)
                    except Refusal as refusal:
                        refused.append((entry, refusal))
                faults = [
                    FileFault(base_name(entry.path), refusal.codigo, refusal.detail)
                    for entry, refusal in refused
                    if not (refusal.codigo is Codigo.TIPO_DESCONHECIDO and self._take_copy(entry, store, found))
                ]
            if faults:
                raise refusal_for(faults)
            if not found.planilhas:
                raise empty(found.descartados)
            yield found

    def _take(self, entry: Entry, profiles: Mapping[TipoArquivo, Profile], store: IO[bytes], found: Sorted) -> None:
        if descartado := set_aside(entry.path):
            found.descartados.append(descartado)
            return
        name = base_name(entry.path)
        try:
            with entry.content() as file:
                with self._workbooks.open(file) as sheets:
                    tipo = detect(name, sheets, profiles)
                content = spool(chunks_of(file), store)
        except NotASpreadsheet:
            if claims_to_be_a_spreadsheet(entry.path):
                raise
            found.descartados.append(Descartado(name, "não é uma planilha"))
        else:
            found.add(entry, tipo, content)

    def _take_copy(self, entry: Entry, store: IO[bytes], found: Sorted) -> bool:
        """A duplicate is not run, so its name need not tell its tipo. One in `ERRO` would be, and needs a good name."""
        with entry.content() as file:
            content = spool(chunks_of(file), store)
        tipos = [each.tipo for each in found.planilhas if each.checksum == content.checksum]
        known = self._lotes.known([content.checksum])
        tipos += [each.tipo for each in known.values() if each.status not in RETRY.sources]
        if tipos:
            found.add(entry, tipos[0], content, detected=False)
        return bool(tipos)
