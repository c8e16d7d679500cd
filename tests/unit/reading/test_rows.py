import datetime as dt
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.problems import KEPT
from domain.sheet import sieve
from domain.workbook import Broken
from tests.fakes.workbooks import FakeSheet
from tests.unit.reading.sheets import CNPJ, DAY, GOALS, OTHER_CNPJ, SALES, STATIONS, Read, mapped, sale

any_block_size = pytest.mark.parametrize("size", [1, 2, 100])


def test_a_row_becomes_canonical_text():
    read = Read([SALES, sale()])
    assert read.rows == [
        {
            "filial": "1",
            "data": "2025-09-05",
            "nota": "10",
            "produto_codigo": "101",
            "quantidade": "5",
            "valor_total": "30.5",
            "cliente_documento": CNPJ,
            "bi_cliente.nome": "Posto Sol",
            "vendedor_codigo": "7",
            "sequencia": "1",
        }
    ]
    assert read.parts == {("1", "2025-09-05")}
    assert read.sheets[0].passes == 1


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ([], None),
        ([" ", "\xa0", "", "", "\n"], None),
        (SALES, None),
        ([name.upper() for name in SALES], None),
        (["", "", "", "", 10.0, 61.0], "linha_sem_chave"),
        ([*[""] * 12, "conferido"], "linha_sem_chave"),
        (["", "", "", "", Broken("#REF!")], "linha_sem_chave"),
        (["Total geral:", "", "", "", 10.0, 61.0], "linha_de_total"),
        (sale(C="** Sub-total"), "linha_de_total"),
        (["Emitido em 05/09/2025 por ERP"], "linha_sem_chave"),
        (["1 Total", "", "", "", 10.0, 61.0], "linha_de_total"),
        (sale(B="TOTAIS"), "linha_de_total"),
        (sale(C="", D="", H="Total do dia"), "linha_de_total"),
        (sale("", "Subtotal", C="", D=""), "linha_de_total"),
    ],
)
def test_rows_that_are_not_data_are_skipped(row, warning):
    read = Read([SALES, sale(), row, sale(C=11.0)])
    assert read.column("nota") == ["10", "11"]
    assert read.found == ([(3, warning)] if warning else [])
    assert read.reading.rows == 2


@pytest.mark.parametrize("cells", [{"H": "TOTAL DIESEL LTDA"}, {"D": "TOTAL-10"}, {"D": "TOTALFLEX"}, {"A": "Filial"}])
def test_rows_that_only_look_like_totals_or_headers_are_data(cells):
    read = Read([SALES, sale(**cells)])
    assert (len(read.rows), read.problems) == (1, [])


@pytest.mark.parametrize(
    ("row", "found"),
    [
        (sale(C=""), [("C2", "celula_vazia")]),
        (sale(C="", H="Total Diesel"), [("C2", "celula_vazia")]),
        (sale(B="", C="", D=""), [("B2", "celula_vazia"), ("C2", "celula_vazia"), ("D2", "celula_vazia")]),
        (sale(A=Broken("#N/A"), B=Broken(None)), [("A2", "celula_com_erro"), ("B2", "formula_sem_valor")]),
        (sale(F="-"), [("F2", "celula_vazia")]),
        (sale(G="isento"), [("G2", "documento_invalido")]),
        (sale(B=dt.date(2025, 10, 2)), [("B2", "data_futura")]),
        (
            [*SALES[:4], SALES[5], SALES[4]],
            [("B2", "data_invalida"), ("E2", "numero_invalido"), ("F2", "numero_invalido")],
        ),
    ],
)
def test_a_bad_cell_refuses_the_workbook(row, found):
    read = Read([SALES, row, sale()])
    assert (read.codigo, read.found, read.batches) == ("celulas_invalidas", found, [])


def test_all_problems_come_in_one_go_and_nothing_is_yielded_after_the_first():
    read = Read([SALES, sale(), sale(F="x\x00"), sale(), sale(A="")], [SALES, sale(A=2.0, E=True)], block_rows=1)
    assert len(read.rows) == 1
    assert [
        (problem.aba, problem.linha, problem.celula, problem.coluna, problem.valor) for problem in read.problems
    ] == [
        ("Aba1", 3, "F3", "Valor Total", "x"),
        ("Aba1", 5, "A5", "Filial", None),
        ("Aba2", 2, "E2", "Quantidade", "VERDADEIRO"),
    ]
    assert '3 problemas. O primeiro está na aba 1, célula F3 ("Valor Total")' in read.mensagem


def test_every_problem_is_counted_and_the_first_are_listed():
    read = Read([SALES, *[sale(E="x", F="y" * 300)] * 700], block_rows=300)
    assert (read.reading.problems.count["ERRO"], len(read.problems)) == (1400, KEPT)
    assert (read.problems[-1].celula, read.problems[-1].valor) == ("F501", "y" * 200)


def test_wrong_check_digits_are_kept_with_a_warning():
    read = Read([SALES, sale(G="11.222.333/0001-00")])
    assert (read.column("cliente_documento"), read.found) == (["11222333000100"], [("G2", "digito_verificador")])


@any_block_size
def test_a_cancelled_row_is_counted_and_only_its_branch_and_day_matter(size):
    rows = [sale("Normal"), sale(" CANCELADA", A=2.0, C="", F="x"), sale("cancelado"), sale("Não cancelada")]
    read = Read([[*SALES, "Situação"], *rows], block_rows=size)
    assert read.column("sequencia") == ["1", "2"]
    assert "situacao" not in read.rows[0]
    assert read.parts == {("1", "2025-09-05"), ("2", "2025-09-05")}
    assert (read.reading.rows, read.reading.cancelled) == (4, 2)


def test_a_mapping_may_rename_the_situation():
    rows = [[*SALES, "Status", "Situação"], sale("Cancelada"), sale("Emitida", "Cancelado", C=11.0)]
    read = Read(rows, profile=mapped("RELATORIO18", "situacao", "Status"))
    assert (read.column("nota"), read.reading.cancelled, "situacao" in read.rows[0]) == (["11"], 1, False)


@pytest.mark.parametrize(("row", "cell"), [(sale("Cancelada", B="x"), "B2"), (sale(Broken("#N/A")), "J2")])
def test_a_cancellation_must_be_known_and_placed(row, cell):
    assert [problem.celula for problem in Read([[*SALES, "Situação"], row]).problems] == [cell]


@any_block_size
def test_a_merged_cell_gives_its_value_to_each_row_but_a_number_only_to_the_first(size):
    rows = [sale(7.0, "Normal"), [], sale(A="", B="", H=""), sale(A="", H=""), sale("", "Cancelada"), sale()]
    merged = ["A2:A5", "B2:B4", "H2:H4", "J2:J5", "K6:K7"]
    read = Read([[*SALES, "Prazo", "Situação"], *rows], merged=merged, block_rows=size)
    assert read.column("sequencia") == ["1", "2", "3"]
    assert read.column("bi_cliente.nome") == ["Posto Sol", "Posto Sol", ""]
    assert read.column("prazo_dias") == ["7", "", ""]
    assert read.reading.cancelled == 2


@any_block_size
def test_a_required_number_is_not_repeated_down_a_merge(size):
    (problem,) = Read([SALES, sale(), sale(F="")], merged=["F2:F3"], block_rows=size).problems
    assert (problem.celula, "mesclado" in problem.mensagem) == ("F3", True)


@any_block_size
def test_a_number_left_under_a_merge_is_not_added_unseen(size):
    rows = [SALES, sale(), sale(), sale(F=0.0), sale(), sale(C="Total"), sale(C="Total"), sale()]
    read = Read(rows, merged=["F2:F4", "F6:F7", "H2:H5"], block_rows=size)
    assert (read.codigo, read.reading.problems.count["ERRO"]) == ("celulas_invalidas", 1)
    assert read.found[0] == ("F3", "numero_oculto")


@any_block_size
def test_a_value_left_under_a_merge_must_be_the_one_that_shows(size):
    header, merged = [*SALES, "Prazo"], ["A2:A4", "I2:I4", "J2:J4"]
    same = Read([header, sale(30.0), sale(30.0, A="001"), sale(I="")], merged=merged, block_rows=size)
    assert (same.column("filial"), same.column("vendedor_codigo")) == (["1"] * 3, ["7"] * 3)
    other = Read(
        [header, sale(30.0), sale(30.0, A=2.0), sale(45.0, I=9.0), sale(A=2.0)], merged=merged, block_rows=size
    )
    assert other.found == [(cell, "valor_oculto") for cell in ("A3", "I4", "J4")]
    assert Read([SALES, sale(I=""), sale()], merged=["I2:I3"], block_rows=size).found == [("I3", "valor_oculto")]


@any_block_size
def test_a_row_under_merged_keys_is_no_footer(size):
    rows = [GOALS, [DAY, "Ana Lima", 1.0], ["", "Bruno Dias"]]
    assert Read(rows, tipo="META", merged=["A2:A3"], block_rows=size).found == [("C3", "celula_vazia")]


@any_block_size
@pytest.mark.parametrize(("label", "found"), [("Total", (4, "linha_de_total")), ("", ("D4", "celula_vazia"))])
def test_a_sum_under_merged_keys_does_not_take_the_default(label, found, size):
    rows = [[DAY, "Ana", 10.0, "Diesel"], ["", "", 20.0, "Gasolina"], ["", "", 30.0, "", label], [DAY, "Bia", 5.0]]
    read = Read([[*GOALS, "Tipo de meta"], *rows], tipo="META_FERNANDO", merged=["A2:A4", "B2:B4"], block_rows=size)
    assert read.found == [found]
    assert "30" not in [row["valor"] for row in read.rows]


@pytest.mark.parametrize("label", ["TOTAL/MÊS", "Total-Dezembro", "TOTAL_GERAL", "Subtotal.equipe"])
def test_a_total_is_no_seller_however_it_goes_on(label):
    read = Read([GOALS, [DAY, "Ana", 1.0], [DAY, label, 1.0], [DAY, "Totalina", 2.0]], tipo="META")
    assert (read.column("vendedor"), read.found) == (["ANA", "TOTALINA"], [(3, "linha_de_total")])


@any_block_size
def test_an_empty_merged_cell_takes_nothing_from_above(size):
    read = Read([SALES, sale(), [], sale(H=""), sale(H="")], merged=["H3:H5"], block_rows=size)
    assert read.column("bi_cliente.nome") == ["Posto Sol", "", ""]


def test_blank_rows_and_optional_numbers_do_not_cost_a_search_for_merges():
    assert Read([[*SALES, "Prazo"], sale(1.0), [], sale()]).sheets[0].passes == 1


@any_block_size
@pytest.mark.parametrize(
    ("totals", "expected"), [([1.0, 2.0, "3,5"], "1234"), (["1.5", 2.0, 3.0], "1.234"), ([1.0, 2.0, "0.125"], "1.234")]
)
def test_the_other_text_numbers_decide_wherever_they_are(totals, expected, size):
    read = Read([SALES, sale(F=totals[0]), sale(E="1.234", F=totals[1]), sale(F=totals[2])], block_rows=size)
    assert read.column("quantidade")[1] == expected


@any_block_size
@pytest.mark.parametrize("totals", [[1.5, "2", "3,500"], ["1,5", 2.0, "3.5"], [1.0, "2,5", "3.5"], ["1,5", "2.5", 3.0]])
def test_with_neither_convention_or_both_it_is_a_problem(totals, size):
    read = Read([SALES, sale(F=totals[0]), sale(E="1.234", F=totals[1]), sale(F=totals[2])], block_rows=size)
    assert (read.codigo, read.found[0]) == ("celulas_invalidas", ("E3", "numero_ambiguo"))
    assert len(read.found) == 1 + ("3,500" in totals)


def test_each_sheet_has_its_own_convention_and_a_known_one_costs_no_pass():
    read = Read([SALES, sale(E="1.234", F="1,5")], [SALES, sale(A=2.0, E="1.234", F="1.5")])
    assert read.column("quantidade") == ["1234", "1.234"]
    assert [sheet.passes for sheet in read.sheets] == [1, 1]


@any_block_size
def test_a_repeated_key_counts_once_unless_its_values_differ(size):
    rows = [GOALS, [DAY, "João", 10.0], [DAY, "Ana", 10.0], ["set/25", "JOAO", "10,00"]]
    read = Read(rows, tipo="META", block_rows=size)
    assert read.column("vendedor") == ["JOAO", "ANA"]
    assert (read.column("tipo_meta"), read.parts, read.reading.rows) == (["VOLUME"] * 2, {("", "2025-09-01")}, 3)
    (problem,) = Read(rows, [GOALS, [DAY, "Ana", 11.0]], tipo="META", block_rows=size).problems
    assert (problem.aba, problem.linha, problem.codigo) == ("Aba2", 2, "chave_duplicada")
    assert '"Período" e "Vendedor" da linha 3 da aba 1' in problem.mensagem


@any_block_size
def test_excels_own_subtotals_end_with_the_word_but_so_may_a_goal(size):
    rows = [
        [DAY, "Ana", 1.0, "Volume"],
        [DAY, "Ana", 2.0, "Volume Total"],
        [DAY, "Ana Total", 3.0],
        [DAY, "Bia Total", 4.0],
    ]
    read = Read([[*GOALS, "Tipo de meta"], *rows], tipo="META_FERNANDO", block_rows=size)
    assert (read.column("valor"), read.found) == (["1", "2", "4"], [(4, "linha_de_total")])
    rows = [[DAY, "Ana", 1.0], [DAY, "Ana Total", 1.0], ["set/25 Total", "", 1.0]]
    assert Read([GOALS, *rows], tipo="META", block_rows=size).column("vendedor") == ["ANA"]


def test_a_bare_serial_counts_from_the_workbooks_epoch():
    assert Read([SALES, sale(B=44443.0)], date1904=True).column("data") == ["2025-09-05"]


@pytest.mark.parametrize("row", [["1"], ["Filial 1", "", "", "", 5.0], ["Filial 1", DAY]])
def test_a_note_is_words_and_nothing_else(row):
    assert Read([SALES, row]).codigo == "celulas_invalidas"


def test_an_empty_cell_takes_its_default():
    read = Read([[*GOALS, "Tipo de meta"], [DAY, "Ana", 1.0], [DAY, "Ana", 2.0, "margem"]], tipo="META_FERNANDO")
    assert read.column("tipo_meta") == ["VOLUME", "MARGEM"]


@any_block_size
def test_the_rows_of_a_station_become_one(size):
    header = [*STATIONS, "UF", "Produto", "Tancagem (m³)", "Qtde de Bico"]
    rows = [[CNPJ, "Sol", "ALE", "PB", 'GNV "X"', "", 2.0], [OTHER_CNPJ, "Lua", "", "RJ"]]
    more = [[CNPJ, "Outro", "", "PB", "ETANOL", 7.5, 1.0], rows[0]]
    read = Read([header, *rows], [header, *more], tipo="POSTOS", block_rows=size)
    assert read.column("razao_social") == ["Sol", "Lua"]
    assert list(map(json.loads, read.column("produtos"))) == [
        [{"produto": "ETANOL", "tancagemM3": 7.5, "bicos": 1}, {"produto": 'GNV "X"', "tancagemM3": None, "bicos": 2}],
        [],
    ]
    assert set(read.rows[0]) == {"cnpj", "razao_social", "distribuidor", "uf", "produtos"}
    assert (read.parts, read.reading.rows) == ({("PB", ""), ("RJ", "")}, 4)


def test_a_sheet_without_products_says_nothing_of_them():
    assert "produtos" not in Read([STATIONS, [CNPJ, "Sol"]], tipo="POSTOS").rows[0]


@any_block_size
def test_in_a_public_register_a_bad_optional_cell_is_a_warning(size):
    rows = [[CNPJ, "Sol", "x", "1,5"], [OTHER_CNPJ, "Lua", "", "1.234"], [CNPJ, "Outro", "", "2.5"]]
    read = Read([["CNPJ", "Razão Social", "CEP", "Capacidade Total"], *rows], tipo="TRR", block_rows=size)
    assert (read.column("cep"), read.column("capacidade_m3")) == (["", ""], ["1.5", ""])
    assert read.found == [("C2", "cep_invalido"), ("D3", "numero_ambiguo")]
    assert Read([STATIONS, [CNPJ, ""]], tipo="POSTOS").codigo == "celulas_invalidas"


@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_a_messy_sheet_reads_as_the_clean_one_at_any_block_size_with_any_memory(random):
    lines = [(random.randint(1, 2), random.randint(1, 3), random.randint(1, 5000) / 4) for _ in range(12)]
    rows, merged = [["Vendas"], SALES], []
    for (branch, invoice, total), (above, *_) in zip(lines, [(0,), *lines], strict=False):
        if again := branch == above and random.random() < 0.5:
            merged[-1][1] = len(rows) + 1
        else:
            rows += random.choice([[], [[]], [SALES], [["Total", "", "", "", 9.0]]])
            merged.append([len(rows) + 1] * 2)
        brazilian = f"R$ {total:,.2f}".translate(str.maketrans(",.", ".,"))
        cells = {"B": random.choice([DAY, "5/9/25", 45905.0]), "F": random.choice([total, brazilian])}
        rows.append(sale(A="" if again else random.choice([branch, f"00{branch}"]), C=invoice, **cells))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sieve, "_MEMO_BYTES", random.choice([0, 2000, 10**6]))
        read = Read(rows, merged=[f"A{top}:A{end}" for top, end in merged], block_rows=random.randint(1, 9))
    keys = [line[:2] for line in lines]
    assert [(row["filial"], row["nota"], float(row["valor_total"]), row["sequencia"]) for row in read.rows] == [
        (str(branch), str(invoice), total, str(keys[: at + 1].count((branch, invoice))))
        for at, (branch, invoice, total) in enumerate(lines)
    ]


def test_what_is_quoted_can_be_stored():
    (problem,) = Read(FakeSheet([SALES, sale(F="a\x00\ud800b")], "Ven\x00das")).problems
    assert (problem.aba, problem.valor) == ("Vendas", "ab")


def test_the_manual_explains_every_problem_code():
    root = Path(__file__).parents[3]
    sources = [root / "src/domain/reading.py", *root.glob("src/domain/cells/*.py"), *root.glob("src/domain/sheet/*.py")]
    code = "".join(path.read_text() for path in sources)
    codigos = set(re.findall(r'(?:Fault\(|Rejected\(|_warn\(\w+,)\s*"(\w+)"', code))
    assert "numero_ambiguo" in codigos
    assert codigos <= set(re.findall(r"`(\w+)`", (root / "docs/reading.md").read_text()))
