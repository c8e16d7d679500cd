"""Which tipo a workbook is, from its name and its sheets' first rows."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from domain.errors import Codigo, Refusal
from domain.header import Header, cell_key, closest_header, header_key
from domain.layouts import PROFILES
from domain.layouts.model import Profile
from domain.text import clean, fold, quoted
from domain.tipo import TipoArquivo
from domain.workbook import Sheet


class Rule(Struct, frozen=True):
    """It holds if any one of its signs is there."""

    tipo: TipoArquivo
    sheets: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Anywhere in the file's name."""
    words: tuple[str, ...] = ()
    """As whole words of the file's name."""
    yields_to: tuple[TipoArquivo, ...] = ()
    """Later rules that win over this one if they hold and a sheet has their required columns."""

    @property
    def needs(self) -> str:
        signs = (
            ("um nome de arquivo que contenha", self.names + self.words),
            ("uma aba chamada", self.sheets),
            ("uma coluna", self.columns),
        )
        return ", ou ".join(f"{sign} {quoted(texts, 'ou')}" for sign, texts in signs if texts)


RULES = (
    Rule(TipoArquivo.COMPRAS, sheets=("Compras",)),
    Rule(TipoArquivo.META_FERNANDO, sheets=("Meta por vendedor",), columns=("Tipo de meta",)),
    Rule(TipoArquivo.POSTOS, columns=("Vinculação a Distribuidor",)),
    Rule(TipoArquivo.TRR, columns=("Tipo de Instalação", "Qualificação da Empresa")),
    Rule(
        TipoArquivo.RELATORIO18,
        names=("relatório", "rel 18"),
        yields_to=(TipoArquivo.MARGEM_CONSOLIDADA, TipoArquivo.MARGEM_DIA),
    ),
    Rule(TipoArquivo.MARGEM_CONSOLIDADA, names=("margem consolidada",)),
    Rule(TipoArquivo.MARGEM_DIA, names=("margem -",)),
    Rule(TipoArquivo.META, names=("meta",)),
    Rule(TipoArquivo.COTA_PETROBRAS, sheets=("Cota", "Cotas"), words=("cota", "cotas")),
)

_DASH = re.compile(r"[\u2010-\u2015\u2212\ufe58\ufe63\uff0d]")


def _plain(text: str) -> str:
    return fold(_DASH.sub("-", clean(text)).replace("_", " "))


class Outline:
    """What detection sees of a workbook: the names and first rows of its visible sheets."""

    def __init__(self, sheets: Sequence[Sheet], profiles: Mapping[TipoArquivo, Profile]) -> None:
        visible = [sheet for sheet in sheets if not sheet.hidden]
        self._profiles = profiles
        self._sheets = {_plain(sheet.name) for sheet in visible}
        self._heads = [sheet.head() for sheet in visible]
        self._cells = {cell_key(cell) for head in self._heads for row in head for cell in row.cells.values()}

    def holds(self, rule: Rule, name: str) -> bool:
        return (
            any(_plain(sheet) in self._sheets for sheet in rule.sheets)
            or any(header_key(column) in self._cells or self._has_mapped(rule.tipo, column) for column in rule.columns)
            or any(_plain(part) in name for part in rule.names)
            or any(_plain(word) in re.findall("[A-Z]+", name) for word in rule.words)
        )

    def headers(self, tipo: TipoArquivo) -> list[Header]:
        """Those that have all the required columns of the tipo."""
        found = (closest_header(head, self._profiles[tipo].layouts[0]) for head in self._heads)
        return [header for header in found if not header.missing]

    def hint(self, more_than: int = 0) -> str:
        """Names the tipos that fit with the most columns, and what each takes to be detected; `""` if none does."""
        fit = {rule: max((len(header.places) for header in self.headers(rule.tipo)), default=0) for rule in RULES}
        best = [rule for rule, columns in fit.items() if more_than < columns == max(fit.values())]
        tipos = "; ou de ".join(f"{rule.tipo}, que pede {rule.needs}" for rule in best)
        return tipos and f"As colunas são as de {tipos}."

    def _has_mapped(self, tipo: TipoArquivo, column: str) -> bool:
        """A site's own name for the column may be a common word, so it counts only in a whole header."""
        own = {field for field in PROFILES[tipo].layouts[0].fields if column in field.headers}
        renamed = {field.column for field in own.difference(self._profiles[tipo].layouts[0].fields)}
        return bool(renamed) and any(field.column in renamed for found in self.headers(tipo) for field in found.places)


def detect(name: str, sheets: Sequence[Sheet], profiles: Mapping[TipoArquivo, Profile]) -> TipoArquivo:
    """The first rule that holds wins."""
    outline, base = Outline(sheets, profiles), _plain(re.split(r"[/\\]", name)[-1])
    holding = [rule for rule in RULES if outline.holds(rule, base)]
    if not holding:
        hint = outline.hint() or "Use o nome de arquivo e as colunas de um dos modelos (/api/xls/modelos/{tipo})."
        raise Refusal(Codigo.TIPO_DESCONHECIDO, f"Não foi possível identificar o tipo da planilha. {hint}")
    first, *later = holding
    return next(
        (rule.tipo for rule in later if rule.tipo in first.yields_to and outline.headers(rule.tipo)), first.tipo
    )
