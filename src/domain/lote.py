"""A lote: the workbooks that came together, their order, and what each is to those that came before."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from uuid import UUID

from msgspec import Struct

from domain.errors import Codigo, FileFault, Refusal
from domain.layouts import PROFILES
from domain.processamento import RETRY, Status
from domain.tipo import TipoArquivo

MAX_NAME = 255

_SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv")
_SET_ASIDE = {
    "~$": "arquivo temporário do Excel",
    ".~lock.": "arquivo temporário do LibreOffice",
    "#": "o nome começa com #",
    "._": "metadados do macOS",
}
# When files are at fault in different ways, the request gets the first of these that applies.
_GRAVEST_FIRST = (Codigo.LIMITE_EXCEDIDO, Codigo.ZIP_INVALIDO, Codigo.ARQUIVO_MALFORMADO, Codigo.TIPO_DESCONHECIDO)


class Descartado(Struct, frozen=True, rename="camel"):
    nome_arquivo: str
    motivo: str


def base_name(path: str) -> str:
    return path.rpartition("/")[2][:MAX_NAME]


def set_aside(path: str) -> Descartado | None:
    """If its name alone says that it is not to be loaded."""
    name = base_name(path)
    if "__MACOSX" in path.split("/")[:-1]:
        return Descartado(name, _SET_ASIDE["._"])
    return next((Descartado(name, why) for start, why in _SET_ASIDE.items() if name.startswith(start)), None)


def claims_to_be_a_spreadsheet(path: str) -> bool:
    """Such a file is never dropped quietly for what it contains."""
    return path.lower().endswith(_SPREADSHEET_SUFFIXES)


def refusal_for(faults: Sequence[FileFault]) -> Refusal:
    first = min(faults, key=lambda fault: _GRAVEST_FIRST.index(fault.codigo))
    if len(faults) == 1:
        return Refusal(first.codigo, f"{first.nome_arquivo}: {first.motivo}", faults)
    detail = f"{len(faults)} arquivos foram recusados, e nada foi aceito. Corrija-os ou retire-os, e envie de novo."
    return Refusal(first.codigo, detail, faults)


def empty(descartados: Iterable[Descartado]) -> Refusal:
    return Refusal(
        Codigo.LOTE_VAZIO,
        "O envio não tem nenhuma planilha. Envie um .xlsx, ou um .zip com ao menos um.",
        [FileFault(each.nome_arquivo, Codigo.LOTE_VAZIO, each.motivo) for each in descartados],
    )


class Planilha(Struct, frozen=True):
    """A workbook as it was sent."""

    path: str
    modified: dt.datetime
    tipo: TipoArquivo
    checksum: str
    detected: bool = True
    """If not, it is a copy of a workbook that was, and has that one's tipo."""

    @property
    def name(self) -> str:
        return base_name(self.path)


class Known(Struct, frozen=True):
    """The processamento that a checksum already has."""

    id: int
    tipo: TipoArquivo
    status: Status
    substituido_por: int | None = None


class Fate(Enum):
    NEW = auto()
    RESENT = auto()
    """It was in `ERRO`: it takes the new name and tipo, keeps its place, and runs again."""
    DUPLICATE = auto()


class Item(Struct, frozen=True):
    planilha: Planilha
    fate: Fate
    tipo: TipoArquivo
    """A duplicate has that of the processamento it points at."""
    status: Status = Status.PENDENTE
    substituido_por: int | None = None

    @property
    def duplicado(self) -> bool:
        return self.fate is Fate.DUPLICATE

    @property
    def lane(self) -> str:
        return PROFILES[self.tipo].lane


def _place(planilha: Planilha) -> tuple[object, ...]:
    return not planilha.detected, PROFILES[planilha.tipo].follows, planilha.modified, planilha.name, planilha.path


def itemize(planilhas: Iterable[Planilha], known: Mapping[str, Known]) -> list[Item]:
    """In order of receipt."""
    items, first = [], dict[str, Item]()
    for planilha in sorted(planilhas, key=_place):
        before = first.get(planilha.checksum) or known.get(planilha.checksum)
        if before is None:
            item = Item(planilha, Fate.NEW, planilha.tipo)
        elif before.status in RETRY.sources:
            item = Item(planilha, Fate.RESENT, planilha.tipo)
        else:
            item = Item(planilha, Fate.DUPLICATE, before.tipo, before.status, before.substituido_por)
        first.setdefault(planilha.checksum, item)
        items.append(item)
    return items


class Lote(Struct, frozen=True):
    id: UUID
    items: Sequence[Item]

    def having(self, fate: Fate) -> list[Item]:
        return [item for item in self.items if item.fate is fate]
