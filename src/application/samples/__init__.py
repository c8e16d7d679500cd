"""Invented workbooks of every tipo, for a demonstration or a benchmark."""

from collections.abc import Iterator
from pathlib import Path

from application.ports.writer import Value, WorkbookWriter
from application.samples.filler import filler
from application.samples.story import TOLD
from application.samples.trade import Trade
from application.templates import file_name, shown, tab
from domain.layouts.model import Layout, Profile

_NATURAL_ROWS = 100


class Samples:
    def __init__(self, writer: WorkbookWriter) -> None:
        self._writer = writer

    def write(self, folder: Path, trade: Trade, profile: Profile) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / file_name(profile)
        with path.open("wb") as file:
            self._writer.write(file, (tab(layout, _rows(trade, profile, layout)) for layout in profile.layouts))
        return path


def _rows(trade: Trade, profile: Profile, layout: Layout) -> Iterator[list[Value]]:
    """What the story does not tell, be it a column or a whole layout, is made up from the fields' kinds."""
    size = trade.rows or _NATURAL_ROWS
    tell = TOLD.get((profile.tipo, layout.source))
    fill = filler(layout, trade.days, size)
    fields = shown(layout)
    for n, record in enumerate(tell(trade) if tell else ({} for _ in range(size))):
        yield [record[field.column] if field.column in record else fill(field, n) for field in fields]
