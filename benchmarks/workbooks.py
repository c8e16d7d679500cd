"""The yardstick's report and its revision, saved in several ways."""

import random
import shutil
import subprocess
from pathlib import Path

from adapters.workbooks.writer import XlsxWorkbookWriter
from application.ports.writer import Column, Style, Tab
from benchmarks.yardstick import sales
from domain.tipo import TipoArquivo
from entrypoints.container.samples import write_samples

SEED = 18
_BRAZILIAN = str.maketrans(",.", ".,")


def _distinct(rows):
    """A plate of its own for each row, and a customer of its own for each invoice."""
    return [
        [*row[:5], sales.cnpj(row[2]), f"TRANSPORTES {row[2]} LTDA", *row[7:17], f"P{number:06X}"]
        for number, row in enumerate(rows)
    ]


def _as_text(rows):
    def spelled(row):
        numbers = [f"{number:,}".translate(_BRAZILIAN) for number in row[13:17]]
        return [row[0], f"{row[1]:%d/%m/%Y}", *row[2:13], *numbers, row[17]]

    return list(map(spelled, rows))


def _shuffled(rows):
    """Whole invoices, so that both files number an invoice's lines alike."""
    return sorted(rows, key=lambda row: random.Random(row[2]).random())


def report(folder: Path, count: int, way: str = "shared strings") -> tuple[Path, Path]:
    """Written once per folder."""
    folder = folder / f"{count} {way}"
    paths = folder / "Relatório 18.xlsx", folder / "Relatório 18 revisado.xlsx"
    if paths[1].exists():
        return paths
    folder.mkdir(parents=True, exist_ok=True)
    if way == "LibreOffice":
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder]
        subprocess.run([*command, *report(folder.parent, count)], check=True, capture_output=True)
        return paths
    rows = sales.sales(count, SEED)
    if way == "distinct texts":
        rows = _distinct(rows)
    respell = {"dates and numbers as text": _as_text, "rows in another order": _shuffled}.get(way, list)
    for path, version in zip(paths, (rows, sales.revised(rows, SEED)), strict=True):
        sales.write(path, respell(version), shared_strings=way != "inline strings")
    return paths


def ways() -> list[str]:
    others = ["inline strings", "distinct texts", "dates and numbers as text", "rows in another order"]
    return [*others, "LibreOffice"] if shutil.which("soffice") else others


def sample(folder: Path, count: int, tipo: TipoArquivo) -> Path:
    folder = folder / f"{count} {tipo}"
    folder.mkdir(parents=True, exist_ok=True)
    return next(folder.iterdir(), None) or write_samples(folder, count, tipos=[tipo])[tipo]


def margin(folder: Path, count: int) -> Path:
    """The margin of every line of the report."""
    path = folder / f"Margem consolidada {count}.xlsx"
    if not path.exists():
        headers = ["Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total", "Custo Total", "Margem"]
        columns = [Column(header, Style.DATE if header == "Data" else Style.NUMBER) for header in headers]
        rows = (
            [*row[:3], row[11], row[13], row[15], round(row[15] * 0.95, 2), round(row[15] * 0.05, 2)]
            for row in sales.sales(count, SEED)
        )
        with path.open("wb") as file:
            XlsxWorkbookWriter().write(file, [Tab("Margem", columns, rows)])
    return path
