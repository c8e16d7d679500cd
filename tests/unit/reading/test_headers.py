import pytest
from msgspec import structs

from domain.header import header_key
from tests.fakes.workbooks import FakeSheet
from tests.unit.reading.sheets import CNPJ, DAY, GOALS, INVENTORY, MARGIN, SALES, STATIONS, Read, mapped, sale

MARGIN_ROW = [*sale()[:6], 20.0, 10.5]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Cód. Produto", " COD_PRODUTO ", True),
        ("Valor Total", "Valor\nTotal (R$)", True),
        ("Valor Total", "valor total r$", True),
        ("Nº Autorizacao", "N° Autorização", True),
        ("Tancagem (m³)", "TANCAGEM M3", True),
        ("Margem", "Margem %", False),
        ("Margem", "Margem R$ %", False),
        ("Latitude", "Latitude (ANP4C)", False),
    ],
)
def test_headers_are_compared_by_letters_digits_and_percent(one, other, same):
    assert (header_key(one) == header_key(other)) is same


def test_titles_offsets_order_and_extra_columns_change_nothing():
    header = ["", "", "Obs.", *(name.upper() for name in reversed(SALES))]
    read = Read([["Relatório"], ["Filial", "Data"], [], header, ["", "", "x", *reversed(sale())]])
    assert read.rows == Read([SALES, sale()]).rows
    assert read.problems == []
    assert read.reading.log[:2] == ["Aba 1: cabeçalho de Vendas na linha 4.", "Aba 1: colunas não lidas: C."]
    assert structs.astuple(read.reading.columns[0]) == ("Aba1", "D4", "CÓD. VENDEDOR", "vendedor_codigo")


@pytest.mark.parametrize(("titles", "codigo"), [(29, None), (30, "colunas_ausentes")])
def test_the_header_is_among_the_first_thirty_filled_rows(titles, codigo):
    assert Read([*[["título"], []] * titles, SALES, sale()]).codigo == codigo


@pytest.mark.parametrize(
    ("upper", "lower", "merged"),
    [
        ([*SALES, "Placa"], [], "ABCDEFGHIJ"),
        ([*SALES[:4], "Valores", "", *SALES[6:], "Placa"], ["", "", "", "", *SALES[4:6]], "ABCDGHIJ"),
        ([*SALES, "Veículo"], [*[""] * 9, "Placa"], "ABCDEFGHI"),
        (["Venda", *[""] * 8, "Placa"], SALES, "J"),
    ],
)
def test_a_header_may_be_merged_over_two_rows_and_repeated(upper, lower, merged):
    ranges = [f"{letter}{top}:{letter}{top + 1}" for letter in merged for top in (1, 4)]
    read = Read([upper, lower, sale("abc"), *([upper, lower] if "A" in merged else [])], merged=ranges)
    assert read.column("placa") == ["ABC"]
    assert read.problems == []


def test_a_title_that_is_not_merged_down_is_no_header():
    assert "placa" not in Read([[*[""] * 9, "Placa"], SALES, sale("abc")]).rows[0]


def test_missing_columns_are_named_from_the_closest_header():
    read = Read([["Resumo"]], [["Vendas"], [*SALES[:4], "Litros", "Vlr Líquido", *SALES[6:]], sale()])
    assert read.codigo == "colunas_ausentes"
    assert 'aba 2, linha 2, onde faltam as colunas "Quantidade" e "Valor Total"' in read.mensagem
    assert read.reading.headers[3:6] == ["Cód. Produto", "Litros", "Vlr Líquido"]
    assert read.problems[0].mensagem == 'Falta a coluna "Quantidade", "Qtde" ou "Volume".'


def test_a_header_with_no_known_name_is_still_offered_for_mapping():
    assert Read([["Título"], ["a", "b", "c"], ["d", 1.0, 2.0, 3.0]]).reading.headers == ["a", "b", "c"]


def test_missing_columns_name_the_tipo_that_fits():
    assert 'MARGEM_DIA, que pede um nome de arquivo que contenha "margem -"' in Read([MARGIN, MARGIN_ROW]).mensagem


def test_a_tipo_that_fits_by_two_common_columns_is_not_suggested():
    assert "TRR" not in Read([[*SALES[1:6], "CNPJ", "Razão Social"]]).mensagem


def test_a_workbook_with_nothing_visible_lacks_its_columns():
    assert Read([], FakeSheet([SALES, sale()], hidden=True)).codigo == "colunas_ausentes"


@pytest.mark.parametrize("twin", ["QUANTIDADE", "Volume"])
def test_two_headers_for_one_column_are_ambiguous(twin):
    read = Read([[*SALES, twin], sale(9.0)])
    assert (read.codigo, read.found, read.batches) == ("cabecalho_ambiguo", [("J1", "cabecalho_ambiguo")], [])
    assert 'aba 1, célula J1 ("Quantidade"). A coluna E' in read.mensagem


def test_a_column_that_is_not_read_may_repeat():
    assert Read([[*SALES, "Obs", "Obs"], sale()]).codigo is None


def test_of_the_two_latitudes_of_a_newer_export_the_decimal_one_is_read():
    read = Read([[*STATIONS, "Latitude (ANP4C)", "Latitude"], [CNPJ, "A", "", "-7:00:00", -7.5]], tipo="POSTOS")
    assert read.column("latitude") == ["-7.5"]


def test_a_header_alone_gives_nothing():
    read = Read([SALES])
    assert (read.codigo, read.batches, read.reading.rows) == (None, [], 0)


def test_every_visible_sheet_with_the_header_is_read_and_the_others_are_warned_of():
    hidden = FakeSheet([SALES, sale(A=3.0)], "Antiga", 5, hidden=True)
    read = Read([SALES, sale()], [SALES[1:], sale()[1:]], [], [SALES, sale(A=2.0)], hidden)
    assert read.column("filial") == ["1", "2"]
    assert [(problem.gravidade, problem.aba, problem.mensagem) for problem in read.problems] == [
        ("AVISO", "Aba2", 'A aba 2 não foi lida: falta a coluna "Filial".'),
        ("AVISO", "Antiga", "A aba 5 está oculta, e não foi lida."),
    ]


def test_two_sheets_may_not_share_a_branch_and_day():
    read = Read([SALES, sale()], [SALES, sale(B="06/09/2025")], [SALES, sale(C=11.0)])
    assert read.codigo == "abas_sobrepostas"
    assert read.mensagem.startswith("As abas 1 e 3 ")
    assert [(problem.aba, problem.valor) for problem in read.problems] == [("Aba3", "1, 05/09/2025")]


def test_a_sheet_of_cancellations_is_no_copy():
    assert Read([SALES, sale()], [[*SALES, "Situação"], sale("Cancelada", C=11.0)]).column("nota") == ["10"]


def test_sheets_of_goals_may_share_a_month():
    read = Read([GOALS, [DAY, "Ana", 1.0]], [GOALS, [DAY, "Bia", 2.0], [DAY, "Ana", 1.0]], tipo="META")
    assert read.column("vendedor") == ["ANA", "BIA"]


def test_the_inventory_sheet_is_read_beside_the_margin_and_missed_with_a_warning():
    inventory = [INVENTORY, [1.0, DAY, 101.0, 900.0, 5.1]]
    read = Read(inventory, [MARGIN, MARGIN_ROW], tipo="MARGEM_CONSOLIDADA")
    assert ([batch.layout.source for batch in read.batches], read.problems) == (["margem", "inventario"], [])
    assert Read([MARGIN, MARGIN_ROW], tipo="MARGEM_CONSOLIDADA").found == [(None, "aba_ausente")]
    assert Read(inventory, tipo="MARGEM_CONSOLIDADA").codigo == "colunas_ausentes"


@pytest.mark.parametrize(
    "rows",
    [
        [[*SALES[:5], "SEGREDO", *SALES[6:], "SEGREDO 2"], sale(F="SEGREDO")],
        [[*SALES[:5], "SEGREDO", *SALES[6:], "SEGREDO"]],
        [[*SALES[:5], "SEGREDO 2", *SALES[6:]]],
    ],
)
def test_nothing_public_quotes_the_workbook_not_even_through_a_mapping(rows):
    sheets = FakeSheet(rows, "SEGREDO"), FakeSheet([["SEGREDO"]], "SEGREDO 2", 2)
    read = Read(*sheets, profile=mapped("RELATORIO18", "valor_total", "SEGREDO"))
    assert '"Valor Total"' in read.mensagem
    assert "SEGREDO" not in " ".join([read.mensagem, *read.reading.log])
