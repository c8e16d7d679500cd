"""From a workbook's sheets to batches of checked rows, or to the reasons why not."""

import datetime as dt
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from domain.batch import Batch, Part
from domain.cells.faults import Fault
from domain.detection import Outline
from domain.header import Header, closest_header
from domain.job import ColumnRead
from domain.layouts import PROFILES
from domain.layouts.model import Kind, Layout, Profile
from domain.problems import Gravidade, Rejected
from domain.sheet.findings import Finding, Findings, public_name, quote
from domain.sheet.keys import keys_for
from domain.sheet.rows import SheetRows
from domain.text import clean, letters, quoted
from domain.workbook import HEAD_ROWS, Sheet

_MARK_NAMES = {",": "vírgula", ".": "ponto"}


class Reading:
    """One reading of one workbook. Its attributes are complete once `batches` has ended, either way."""

    def __init__(self, profile: Profile, today: dt.date) -> None:
        self._profile = profile
        self._today = today
        self._findings = Findings()
        self._overlap = ""
        self.problems = self._findings.problems
        self.log: list[str] = []
        """Public: it has positions and the layout's own names, and nothing from the workbook."""
        self.rows = 0
        """The data rows read, cancelled and repeated ones included."""
        self.cancelled = 0
        self.columns: list[ColumnRead] = []
        self.headers: list[str] = []
        """With `colunas_ausentes`: the cells of the row that is closest to a header."""

    def batches(self, sheets: Sequence[Sheet]) -> Iterator[Batch]:
        """Stops yielding at the first error, reads on to find the others, and then raises `Rejected`."""
        found = self._find_headers(sheets)
        for sheet, header in found:
            self._note_columns(sheet, header)
        if self._findings.errors:
            raise Rejected("cabecalho_ambiguo", f"Cabeçalho ambíguo na {self._findings.first_error}")
        for layout in self._profile.layouts:
            for batch in self._read(layout, [(sheet, header) for sheet, header in found if header.layout is layout]):
                if batch.parts and not self._findings.errors:
                    yield batch
        if self._overlap:
            raise Rejected("abas_sobrepostas", self._overlap)
        if errors := self._findings.errors:
            count = "1 problema, na" if errors == 1 else f"{errors} problemas. O primeiro está na"
            raise Rejected(
                "celulas_invalidas", f"Nada foi gravado: a planilha tem {count} {self._findings.first_error}"
            )

    def _find_headers(self, sheets: Sequence[Sheet]) -> list[tuple[Sheet, Header]]:
        layouts = self._profile.layouts
        tried = [(sheet, _headers(sheet, layouts)) for sheet in sheets]
        if not any(headers and not headers[0].missing for _, headers in tried):
            raise self._nothing_fits(sheets, [(sheet, headers[0]) for sheet, headers in tried if headers])
        for sheet, headers in tried:
            if sheet.hidden:
                self._warn(sheet, "aba_ignorada", f"A aba {sheet.position} está oculta, e não foi lida.")
            elif not headers:
                self.log.append(f"A aba {sheet.position} está vazia.")
            elif (closest := max(headers, key=attrgetter("likeness"))).missing:
                self._warn(sheet, "aba_ignorada", f"A aba {sheet.position} não foi lida: {_lacks(closest)}.")
        found = [(sheet, header) for sheet, headers in tried for header in headers if not header.missing]
        for layout in layouts:
            if not any(header.layout is layout for _, header in found):
                names = quoted([public_name(layout, field) for field in closest_header((), layout).missing], "e")
                self._warn(None, "aba_ausente", f"Não há uma aba de {layout.title}, com as colunas {names}.")
        return found

    def _nothing_fits(self, sheets: Sequence[Sheet], tried: Sequence[tuple[Sheet, Header]]) -> Rejected:
        layout = self._profile.layouts[0]
        if not tried:
            return Rejected("colunas_ausentes", "A planilha não tem nenhuma aba visível com conteúdo.")
        sheet, header = max(tried, key=lambda pair: pair[1].likeness)
        cells = (quote(cell) for _, cell in sorted(header.row.cells.items()))
        self.headers = list(filter(None, cells))
        for field in header.missing:
            fault = Fault("colunas_ausentes", f"Falta a coluna {quoted(field.headers, 'ou')}.")
            self._findings.add(Gravidade.ERRO, sheet, layout, [Finding(fault, header.row.number, field=field)])
        hint = Outline(sheets, PROFILES | {self._profile.tipo: self._profile}).hint(more_than=len(header.places))
        return Rejected(
            "colunas_ausentes",
            f"Nenhuma aba visível tem, nas {HEAD_ROWS} primeiras linhas, o cabeçalho de {self._profile.tipo}. "
            f"O mais próximo está na aba {sheet.position}, linha {header.row.number}, onde {_lacks(header)}. "
            + (hint or "Corrija os cabeçalhos, ou peça a um administrador um mapeamento de colunas."),
        )

    def _note_columns(self, sheet: Sheet, header: Header) -> None:
        layout, number, cells = header.layout, header.row.number, header.row.cells
        for field, (first, *others) in header.places.items():
            if field is not layout.situation:
                cell = f"{letters(first)}{number}"
                self.columns.append(ColumnRead(clean(sheet.name), cell, quote(cells[first]), field.column))
            mensagem = f"A coluna {letters(first)} já traz este dado. Exclua ou renomeie uma das duas."
            twins = [Finding(Fault("cabecalho_ambiguo", mensagem), number, at, field, cells[at]) for at in others]
            self._findings.add(Gravidade.ERRO, sheet, layout, twins, len(twins))
        self.log.append(f"Aba {sheet.position}: cabeçalho de {layout.title} na linha {number}.")
        if unread := sorted(set(cells).difference(*header.places.values())):
            self.log.append(f"Aba {sheet.position}: colunas não lidas: {', '.join(map(letters, unread))}.")
        if absent := [field for field in layout.fields if field.headers and field not in header.places]:
            names = quoted([public_name(layout, field) for field in absent], "e")
            self.log.append(f"Aba {sheet.position}: colunas opcionais ausentes: {names}.")

    def _read(self, layout: Layout, found: Sequence[tuple[Sheet, Header]]) -> Iterator[Batch]:
        keys = keys_for(layout, self._findings)
        owners: dict[Part, int] = {}
        for sheet, header in found:
            rows = SheetRows(sheet, header, self._today, self._findings)
            for block in rows:
                yield from keys.add(block)
            self.rows += rows.read
            self.cancelled += rows.cancelled
            self.log.append(f"Aba {sheet.position}: linhas de dados: {rows.read}; canceladas: {rows.cancelled}.")
            if rows.decimal_mark:
                mark = _MARK_NAMES[rows.decimal_mark]
                self.log.append(f"Aba {sheet.position}: separador decimal dos números em texto: {mark}.")
            if _is_daily(layout):
                self._check_overlap(sheet, layout, {part: owners[part] for part in rows.listed & owners.keys()})
                owners = dict.fromkeys(rows.listed, sheet.position) | owners
        yield from keys.finish()

    def _check_overlap(self, sheet: Sheet, layout: Layout, shared: dict[Part, int]) -> None:
        def mensagem(other: int) -> str:
            return (
                f"As abas {other} e {sheet.position} têm linhas da mesma filial no mesmo dia: uma deve ser cópia "
                "da outra. Exclua ou oculte a cópia, ou junte as linhas em uma só aba."
            )

        found = (
            Finding(Fault("abas_sobrepostas", mensagem(other)), cell=f"{group}, {dt.date.fromisoformat(day):%d/%m/%Y}")
            for (group, day), other in sorted(shared.items())
        )
        self._findings.add(Gravidade.ERRO, sheet, layout, found, len(shared))
        if shared:
            self._overlap = self._overlap or mensagem(min(shared.values()))

    def _warn(self, sheet: Sheet | None, codigo: str, mensagem: str) -> None:
        self._findings.add(Gravidade.AVISO, sheet, self._profile.layouts[0], [Finding(Fault(codigo, mensagem))])
        self.log.append(mensagem)


def _headers(sheet: Sheet, layouts: Sequence[Layout]) -> list[Header]:
    """The closest to each layout's; none if the sheet is hidden or empty."""
    head, merges = () if sheet.hidden else sheet.head(), cache(sheet.merges)
    return [closest_header(head, layout, merges) for layout in layouts if head]


def _lacks(header: Header) -> str:
    names = [public_name(header.layout, field) for field in header.missing]
    return f"{'falta a coluna' if len(names) == 1 else 'faltam as colunas'} {quoted(names, 'e')}"


def _is_daily(layout: Layout) -> bool:
    """Sheets may share a month or a state, one per team or product; they have no reason to share a branch's day."""
    return any(field.column == layout.scope.date and field.kind is not Kind.MONTH for field in layout.fields)
