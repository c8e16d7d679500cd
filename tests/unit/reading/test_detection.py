import pytest

from domain.detection import RULES, detect
from domain.errors import Refusal
from domain.layouts import PROFILES
from tests.fakes.workbooks import FakeSheet, workbook
from tests.unit.reading.sheets import GOALS, MARGIN, SALES, STATIONS, mapped


@pytest.mark.parametrize(
    ("name", "tab", "header", "tipo"),
    [
        ("relatorio.xlsx", " COMPRAS ", STATIONS, "COMPRAS"),
        ("x.xlsx", "meta_por  vendedor", [], "META_FERNANDO"),
        ("meta.xlsx", "a", ["TIPO DE META"], "META_FERNANDO"),
        ("relatorio.xlsx", "a", [*STATIONS, "Tipo de Instalação"], "POSTOS"),
        ("x.xlsx", "a", ["Qualificacao da Empresa"], "TRR"),
        ("Relato\u0301rio set.xlsx", "a", [], "RELATORIO18"),
        ("REL_18 meta.xlsx", "a", [], "RELATORIO18"),
        ("Margem  Consolidada - set.xlsx", "a", [], "MARGEM_CONSOLIDADA"),
        ("margem_–_05.09.xlsx", "a", [], "MARGEM_DIA"),
        ("Relatório de margem - 05.09.xlsx", "a", MARGIN, "MARGEM_DIA"),
        ("Relatório de margem consolidada.xlsx", "a", MARGIN, "MARGEM_CONSOLIDADA"),
        ("Relatório de margem - 05.09.xlsx", "a", SALES, "RELATORIO18"),
        ("Relatório.xlsx", "a", MARGIN, "RELATORIO18"),
        ("Metas e cotas.xlsx", "Cotas", [], "META"),
        ("x.xlsx", "Cota", [], "COTA_PETROBRAS"),
        ("relatorio/metas\\cotas2025.xlsx", "a", [], "COTA_PETROBRAS"),
    ],
)
def test_the_first_rule_that_holds_wins(name, tab, header, tipo):
    sheets = workbook(Capa=[["capa"]], **{tab: [["título"], header]})
    assert detect(name, sheets, PROFILES) == tipo
    assert [sheet.passes for sheet in sheets] == [0, 0]


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("cotação.xlsx", FakeSheet([])),
        ("margem.xlsx", FakeSheet([], "Compras de maio")),
        ("x.xlsx", FakeSheet([STATIONS], "Compras", hidden=True)),
        ("x.xlsx", FakeSheet([["Data de Vinculação a Distribuidor"]])),
        ("x.xlsx", FakeSheet([*[["a"]] * 30, STATIONS])),
    ],
)
def test_near_misses_are_unknown(name, sheet):
    with pytest.raises(Refusal) as refused:
        detect(name, [sheet], PROFILES)
    assert refused.value.codigo == "tipo_desconhecido"
    assert "As colunas são" not in refused.value.detail


def test_an_unknown_workbook_is_told_what_its_columns_fit_and_what_its_name_needs():
    with pytest.raises(Refusal) as refused:
        detect("vendas.xlsx", workbook(a=[[*SALES[:6], "CNPJ", "Razão Social", SALES[8]]]), PROFILES)
    assert refused.value.detail.endswith(
        'de RELATORIO18, que pede um nome de arquivo que contenha "relatório" ou "rel 18".'
    )


@pytest.mark.parametrize(("header", "tipo"), [([*GOALS, "Tipo"], "META_FERNANDO"), (["Tipo"], "META"), (GOALS, "META")])
def test_a_mapped_column_counts_only_in_a_whole_header(header, tipo):
    profiles = PROFILES | {"META_FERNANDO": mapped("META_FERNANDO", "tipo_meta", "Tipo")}
    assert detect("meta.xlsx", workbook(a=[header]), profiles) == tipo


def test_every_tipo_has_a_rule():
    assert sorted(rule.tipo for rule in RULES) == sorted(PROFILES)
