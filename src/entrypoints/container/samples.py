"""Wires what writes workbooks: the writer itself, the templates and the samples."""

import datetime as dt
from collections.abc import Iterable
from pathlib import Path

from dishka import Provider, Scope
from msgspec.structs import fields

from adapters.clock import SystemClock
from adapters.workbooks.writer import XlsxWorkbookWriter
from application.ports.writer import WorkbookWriter
from application.samples import Samples
from application.samples.trade import Trade
from application.templates import MakeTemplate
from domain.layouts import PROFILES
from domain.tipo import TipoArquivo
from entrypoints.settings import Settings

DATA_MINIMA: dt.date = next(field.default for field in fields(Settings) if field.name == "data_minima")

provider = Provider(scope=Scope.APP)
provider.provide(lambda: XlsxWorkbookWriter(), provides=WorkbookWriter)
provider.provide(MakeTemplate)


def write_samples(
    folder: Path,
    rows: int | None = None,
    seed: int = 1,
    tipos: Iterable[TipoArquivo] = PROFILES,
    after: dt.date = DATA_MINIMA,
) -> dict[TipoArquivo, Path]:
    """Needs no setting and no service."""
    samples = Samples(XlsxWorkbookWriter())
    trade = Trade(today=SystemClock().today(), after=after, rows=rows, seed=seed)
    return {tipo: samples.write(folder, trade, PROFILES[tipo]) for tipo in tipos}
