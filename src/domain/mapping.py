"""A site's own headers for the columns of a tipo."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from domain.header import header_key
from domain.layouts.model import Field, Layout, Need, Profile
from domain.tipo import TipoArquivo

MAX_HEADERS = 20
MAX_HEADER_LENGTH = 200

Columns = dict[str, list[str]]
"""A column of a layout, and the headers that replace its built-in ones."""


def mappable(profile: Profile) -> dict[str, Field]:
    """The columns that come from a sheet. One that several of the layouts have is mapped in all of them."""
    fields: dict[str, Field] = {}
    for layout in profile.layouts:
        fields |= {field.column: field for field in layout.sought if field.headers and field.column not in fields}
    return fields


class Mapping(Struct, frozen=True):
    """One revision. With no columns it stands for the built-in headers, which is how a mapping is deleted."""

    tipo: TipoArquivo
    revisao: int = 0
    colunas: Columns = {}

    def apply(self, profile: Profile) -> Profile:
        return replace(profile, layouts=tuple(map(self._apply, profile.layouts)))

    def faults(self, profile: Profile) -> list[str]:
        """Every reason not to save it."""
        faults = list(self._column_faults(mappable(profile)))
        if not faults:
            faults = [fault for layout in profile.layouts for fault in _clashes(self._apply(layout))]
        return list(dict.fromkeys(faults))

    def _apply(self, layout: Layout) -> Layout:
        taken = {header_key(header) for field in layout.sought for header in self.colunas.get(field.column, ())}

        def headers(field: Field) -> tuple[str, ...]:
            built_in = (header for header in field.headers if header_key(header) not in taken)
            return tuple(self.colunas.get(field.column, built_in))

        *fields, situation = (replace(field, headers=headers(field)) for field in layout.sought)
        return replace(layout, fields=tuple(fields), situation=situation)

    def _column_faults(self, known: dict[str, Field]) -> Iterator[str]:
        if unknown := self.colunas.keys() - known.keys():
            yield f"Estas colunas não existem: {', '.join(sorted(unknown))}. Use: {', '.join(known)}."
        for column, headers in self.colunas.items():
            if not 0 < len(headers) <= MAX_HEADERS:
                yield f"A coluna {column} precisa de 1 a {MAX_HEADERS} cabeçalhos."
            if any(len(header) > MAX_HEADER_LENGTH or "\0" in header or not header_key(header) for header in headers):
                yield f"Um cabeçalho de {column} precisa ter letras ou números, em até {MAX_HEADER_LENGTH} caracteres."


def _clashes(layout: Layout) -> Iterator[str]:
    owners: dict[str, str] = {}
    for field in layout.sought:
        if not field.headers and field.need is not Need.OPTIONAL:
            yield f"A coluna obrigatória {field.column} ficaria sem cabeçalho: dê um a ela também."
        for header in field.headers:
            if (owner := owners.setdefault(header_key(header), field.column)) != field.column:
                yield f'O cabeçalho "{header}" está em duas colunas, {owner} e {field.column}: deixe-o em uma só.'
