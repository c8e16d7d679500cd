"""Every tipo's sample, saved in every way, leaves the tables as the clean one does."""

import datetime as dt
import shutil
import subprocess
from contextlib import closing

import pytest

from adapters.postgres.database import Database
from adapters.workbooks.writer import XlsxWorkbookWriter
from application.samples import Samples
from application.samples.trade import Trade
from domain.layouts import PROFILES, TABLES
from tests.support import saving
from tests.support.loader import Loader

STORED = " UNION ALL ".join(
    f"SELECT concat('{table}', to_jsonb(t) - '{{id, processamento_id, execucao_id}}'::text[]) AS line FROM {table} t"
    for table in TABLES
)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    trade = Trade(today=dt.date(2025, 9, 3), after=dt.date(2025, 8, 29), rows=24)
    folder = tmp_path_factory.mktemp("clean")
    return [Samples(XlsxWorkbookWriter()).write(folder, trade, profile) for profile in PROFILES.values()]


def load(loader, content, name):
    outcome = loader.load(content, name)
    assert outcome.status == "SUCESSO", (name, outcome.erro_mensagem, outcome.problemas[:3])
    return outcome, sorted(row["line"] for row in loader.sql(STORED))


@pytest.fixture(scope="module")
def clean(paths, services):
    with services.database() as url, closing(Database(url)) as database:
        return {path: load(Loader(database), path, path.name) for path in paths}


def check(database, clean, save, *, warned):
    for path, (reference, expected) in clean.items():
        outcome, stored = load(Loader(database), save(path), path.name)
        assert stored == expected, path.name
        assert outcome.registros_processados == reference.registros_processados, path.name
        assert bool(outcome.avisos) == warned, (path.name, outcome.problemas[:3])


@pytest.mark.parametrize("way", saving.QUIET | saving.WARNED)
def test_the_same_rows(way, database, clean):
    change = (saving.QUIET | saving.WARNED)[way]
    check(database, clean, lambda path: saving.resaved(path, change), warned=way in saving.WARNED)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_round_trip_through_libreoffice(database, clean, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, *clean]
    subprocess.run(command, check=True, capture_output=True)
    check(database, clean, lambda path: tmp_path / path.name, warned=False)


@pytest.mark.parametrize(
    ("change", "codigo", "words"),
    [
        (saving.each_number(lambda value: f"={value}"), "celulas_invalidas", "fórmula"),
        (saving.each_number(lambda _: "#N/A"), "celulas_invalidas", "erro"),
        (saving.each_number(lambda _: "1.234"), "celulas_invalidas", "1.234"),
        (saving.each_date(lambda day: f"{day:%m}/30/{day:%Y}"), "celulas_invalidas", "data"),
        (lambda sheet: sheet.parent.copy_worksheet(sheet), "abas_sobrepostas", "cópia"),
        (lambda sheet: sheet.cell(1, 30, "VALOR TOTAL"), "cabecalho_ambiguo", "Valor Total"),
        (lambda sheet: sheet.delete_cols(2), "colunas_ausentes", "Data"),
    ],
)
def test_what_cannot_be_read_is_named_and_changes_nothing(change, codigo, words, database, paths):
    loader = Loader(database)
    invoices = [path for path in paths if path.name.startswith(("Relatório", "Margem -", "Compras"))]
    outcomes = [loader.load(saving.resaved(path, change), path.name) for path in invoices]

    assert [(outcome.status, outcome.erro_codigo) for outcome in outcomes] == [("ERRO", codigo)] * 3
    for outcome in outcomes:
        assert words in " ".join([outcome.erro_mensagem, *(problem.mensagem for problem in outcome.problemas)])
    assert loader.sql(STORED) == []
