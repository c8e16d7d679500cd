import datetime as dt
from collections import Counter
from itertools import product

import pytest
from msgspec.structs import replace

from application.samples import Samples
from application.samples.trade import Trade
from domain.errors import Refusal
from domain.layouts import PROFILES
from domain.layouts.model import Field, Kind, Layout, Need, Scope, Table
from domain.reading import Reading
from domain.tipo import TipoArquivo
from tests.fakes.workbooks import FakeSheet

TODAY, AFTER = dt.date(2025, 9, 4), dt.date(2025, 8, 24)


class Recorder:
    """In place of a file: the records of each tab, by header."""

    def write(self, file, tabs):
        self.tabs = [[dict(zip((c.header for c in tab.columns), row, strict=True)) for row in tab.rows] for tab in tabs]


def records(folder, profile, today=TODAY, after=AFTER, **options):
    recorder = Recorder()
    Samples(recorder).write(folder, Trade(today=today, after=after, **options), profile)
    return recorder.tabs[0]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {tipo: records(folder, profile) for tipo, profile in PROFILES.items()}


def litres(rows, *by):
    total = Counter()
    for row in rows:
        sign = -1 if row.get("CFOP", "5") < "4" else 1
        total[row["Data"].replace(day=1), *(row[header] for header in by)] += sign * row["Quantidade"]
    return total


def test_margins_match_the_sales_but_for_one_day_of_one_branch(told):
    def lines(rows):
        return Counter(
            tuple(row[header] for header in ("Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total"))
            for row in rows
        )

    sales, margins = lines(told["RELATORIO18"]), told["MARGEM_CONSOLIDADA"] + told["MARGEM_DIA"]
    assert not lines(margins) - sales
    assert {line[:2] for line in sales - lines(margins)} == {("4", dt.date(2025, 8, 30))}
    assert all(row["Margem"] == row["Valor Total"] - row["Custo Total"] - row["Frete"] > 0 for row in margins)


def test_every_branch_sells_every_day_between_the_minimum_date_and_today(told):
    days = [AFTER + dt.timedelta(n) for n in range(1, 11)]
    assert {(row["Filial"], row["Data"]) for row in told["RELATORIO18"]} == set(product("1234", days))


def test_goals_are_near_the_pace_of_each_seller(told):
    sold, august = litres(told["RELATORIO18"], "Vendedor"), dt.date(2025, 8, 1)
    shares = [sold[august, row["Vendedor"]] / 7 * 31 / row["Meta"] for row in told["META"] if row["Período"] == august]
    assert 0.85 < min(shares) < 1 < max(shares) < 1.15


def test_quotas_are_drawn_by_the_purchases(told):
    from_refineries = [row for row in told["COMPRAS"] if row["Fornecedor"].startswith("Refinaria")]
    assert sum(row["Retirado"] for row in told["COTA_PETROBRAS"]) == litres(from_refineries).total() > 0


def test_customers_are_in_the_public_registers(told):
    listed = {row["CNPJ"] for row in told["POSTOS"] + told["TRR"]}
    assert {row["CNPJ/CPF"] for row in told["RELATORIO18"]} < listed


def test_the_seed_decides_and_tomorrow_only_adds(told, tmp_path):
    sales, profile = told["RELATORIO18"], PROFILES["RELATORIO18"]
    assert records(tmp_path, profile, today=TODAY + dt.timedelta(1))[: len(sales)] == sales
    assert records(tmp_path, profile, seed=2)[:10] != sales[:10]


@pytest.mark.parametrize("tipo", TipoArquivo)
def test_rows_sizes_every_tipo(tipo, tmp_path):
    assert 180 <= len(records(tmp_path, PROFILES[tipo], rows=200)) <= 200


def test_it_takes_days_after_the_minimum_date():
    with pytest.raises(Refusal, match="DATA_MINIMA"):
        Trade(today=TODAY, after=TODAY)


@pytest.mark.parametrize("key", [("code", "date"), ("code", "date", "invoice")])
def test_a_new_layout_gets_a_sample_that_reads_cleanly(key, tmp_path):
    fields = tuple(Field(kind.value, kind, (f"Coluna {kind.value}",), Need.CELL) for kind in Kind)
    layout = Layout("nova", "Nova", Table("bi_nova", key), fields, Scope("code", "date"))
    profile = replace(PROFILES["COMPRAS"], layouts=(layout,))
    rows = records(tmp_path, profile, rows=60)
    cells = [[value if isinstance(value, str | dt.date) else float(value) for value in row.values()] for row in rows]
    reading = Reading(profile, TODAY)
    assert sum(map(len, reading.batches([FakeSheet([list(rows[0]), *cells])]))) == 60
    assert reading.problems.first() == []
