"""Sales and margin as two sources of one table: where an invoice that only the margin lists is a row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from msgspec import Struct

from domain.batch import Part
from domain.changes.rank import Hold
from domain.layouts.invoices import MARGIN, SALES
from domain.problems import Gravidade, Problem

SHARED = ("custo_total", "frete", "margem")
"""The margin's sums for an invoice and product, which its sales lines share by quantity."""


class Extras(Struct, frozen=True):
    """An invoice that only the margin lists is a row in `parts`, and is left out elsewhere, but for `exceptions`."""

    parts: Set[Part] = frozenset()
    exceptions: Set[str] = frozenset()
    unsold: Set[Part] = frozenset()
    """Of these no sales report has spoken, so their rows are just the margin's."""


def extras(parts: Set[Part], holds: Iterable[Hold]) -> Extras | None:
    """`holds` include the running load's own. `None` if no margin was ever loaded in `parts`."""
    history: defaultdict[tuple[str, Part], list[Hold]] = defaultdict(list)
    for hold in sorted(holds, key=lambda hold: hold.run.id):
        if hold.applied and hold.source in (SALES.source, MARGIN.source):
            history[hold.source, hold.part].append(hold)
    shown: set[Part] = set()
    exceptions: set[str] = set()
    with_margin = [part for part in parts if (MARGIN.source, part) in history]
    for part in with_margin:
        report = _cover(history[SALES.source, part])
        margins = history[MARGIN.source, part]
        cover = _cover(margins)
        usual = _shows(cover, report)
        if usual:
            shown.add(part)
        for margin in margins:
            if not margin.whole and _stands(margin, cover):
                exceptions -= margin.items
                if _shows(margin, report) != usual:
                    exceptions |= margin.items
    unsold = {part for part in with_margin if not history[SALES.source, part]}
    return Extras(shown, exceptions, unsold) if with_margin else None


def warnings(left_out: int, mismatched: int) -> Iterator[Problem]:
    """They have only counts, so the public log may repeat them."""
    for count, codigo, text in (
        (left_out, "notas_so_na_margem", "Notas que estão só na margem e, sem venda no relatório, ficam de fora"),
        (mismatched, "quantidades_divergentes", "Notas com quantidades diferentes na margem e no relatório de vendas"),
    ):
        if count:
            yield Problem(gravidade=Gravidade.AVISO, codigo=codigo, mensagem=f"{text}: {count}.")


def _cover(history: Sequence[Hold]) -> Hold | None:
    return next((hold for hold in reversed(history) if hold.whole), None)


def _stands(partial: Hold, cover: Hold | None) -> bool:
    if cover is None or partial.run.id > cover.run.id:
        return True
    return partial.run.current and partial.outranks(cover.run, last_day=cover.last_day)


def _shows(margin: Hold | None, report: Hold | None) -> bool:
    """A report's last day may have been exported unfinished, which a margin from a later lote completes."""
    if report is None:
        return True
    return report.last_day and margin is not None and margin.run.ordem_lote > report.run.ordem_lote
