"""Empty workbooks to fill in, with the headers that this site expects."""

from collections.abc import Iterable, Sequence
from io import BytesIO

from msgspec import Struct

from application.ports.mappings import Mappings
from application.ports.writer import Column, Style, Tab, Value, WorkbookWriter
from domain.layouts import PROFILES
from domain.layouts.model import Field, Kind, Layout, Profile
from domain.tipo import TipoArquivo

# Whatever is not here is text, or Excel would drop the zeros of a code and round a CNPJ as they are typed.
_STYLES = {Kind.NUMBER: Style.NUMBER, Kind.DATE: Style.DATE, Kind.INVOICE_DATE: Style.DATE, Kind.MONTH: Style.MONTH}


class Template(Struct, frozen=True):
    name: str
    content: bytes


class MakeTemplate:
    def __init__(self, mappings: Mappings, writer: WorkbookWriter) -> None:
        self._mappings = mappings
        self._writer = writer

    def __call__(self, tipo: TipoArquivo) -> Template:
        profile = self._mappings.current(tipo).apply(PROFILES[tipo])
        file = BytesIO()
        self._writer.write(file, map(tab, profile.layouts))
        return Template(file_name(profile), file.getvalue())


def file_name(profile: Profile) -> str:
    return f"{profile.file_name}.xlsx"


def shown(layout: Layout) -> list[Field]:
    """The fields that a sheet can have."""
    return [field for field in layout.fields if field.headers]


def tab(layout: Layout, rows: Iterable[Sequence[Value]] = ()) -> Tab:
    columns = [Column(field.headers[0], _STYLES.get(field.kind, Style.TEXT)) for field in shown(layout)]
    return Tab(layout.title, columns, rows)
