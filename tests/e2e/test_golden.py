"""One small workbook per tipo, and the rows that it must leave, written out in full."""

from datetime import date
from decimal import Decimal as D  # noqa: N817

import pytest

from domain.tipo import TipoArquivo
from tests.support.loader import Loader
from tests.support.saving import workbook

SEP, OCT = date(2025, 9, 1), date(2025, 10, 1)
DAY, NEXT = date(2025, 9, 5), date(2025, 9, 6)
IPE, SABIA, ALPHA, PERSON = "11222333000181", "00012345000165", "12ABC34501DE35", "01234567890"

SALES = [
    ["Cód. Filial", "Emissão", "NF", "Série", "CFOP", "CPF/CNPJ", "Razão Social", "Cidade", "UF", "Código do Vendedor",
     "Vendedor", "Código do Produto", "Produto", "Qtde", "Preço Unitário", "Vlr. Total R$", "Prazo", "Placa",
     "Situação"],
    ["001", DAY, "12.345", 1, 5655, "11.222.333/0001-81", "Posto Ipê", "Irati", "pr", "007",
     "Ana", 101, "Diesel", 5000, 5.4321, 27160.5, 7, "xyz1a23", "Emitida"],
    [1, "5/9/25", 12345, "01", "5655", 11222333000181, "Posto Ipê Ltda", None, None, 7,
     None, "0101", "Diesel S10", "1.000,5", "R$ 5,10", "5.102,55", "-", None, None],
    [1, NEXT, 12346, 1, 1661, 1234567890, " Sítio Sabiá ", "Lapa", "PR", None,
     None, "et-1", "Etanol", 0.1 + 0.2, 0.0000005, "(12,50)", 0, None, None],
    [1, NEXT, 12347, 1, 5655, "12.abc.345/01de-35", "Cancelada Ltda", "Lapa", "PR", 8,
     "Davi", 101, "Diesel S10", 1, 1, 1, 0, None, "Cancelada"],
    [2, 45906, 9, 1, 5655, None, None, None, None, 7,
     "Ana Lúcia", 101, None, 2, -0.0000005, "12,50-", None, None, None],
]  # fmt: skip
MARGIN = [
    ["Filial", "Data", "Nota", "CNPJ", "Cód. Vendedor", "Cód. Produto", "Volume", "Valor Total", "Custo Total", "Frete",
     "Margem %", "Margem"],
    [1, DAY, 12345, IPE, 7, 101, 6000.5, 32263.05, 30002.5, 60.005, 0.068, 2200.545],
    [3, NEXT, 77, None, None, 201, 10, 50, 55.5, None, -0.11, -5.5],
]  # fmt: skip
INVENTORY = [
    ["Filial", "Data", "Cód. Produto", "Estoque", "Custo Unitário"],
    [1, NEXT, 101, 80000, 5.0012345],
    [1, NEXT, 201, 0, 5.3],
    ["01", "06/09/2025", "101", 80000, 5.0012345],
]
MARGIN_COLUMNS = (
    "bi_movimento: filial, data, nota, produto_codigo, sequencia, cliente_documento, vendedor_codigo,"
    " quantidade, valor_total, custo_total, frete, margem, confirmado"
)
MARGIN_ROWS = [
    ("1", DAY, "12345", "101", 1, IPE, "7",
     D("6000.5"), D("32263.05"), D("30002.5"), D("60.005"), D("2200.545"), False),
    ("3", NEXT, "77", "201", 1, None, None, 10, 50, D("55.5"), None, D("-5.5"), False),
]  # fmt: skip

CASES = {
    "RELATORIO18": ("REL_18 set.xlsx", {"Plan1": SALES}, {
        "bi_movimento: filial, data, nota, produto_codigo, sequencia, serie, cfop, cliente_documento, vendedor_codigo,"
        " quantidade, valor_unitario, valor_total, prazo_dias, placa, margem, confirmado": [
            ("1", DAY, "12345", "101", 1, "1", "5655", IPE, "7",
             5000, D("5.4321"), D("27160.5"), 7, "XYZ1A23", None, True),
            ("1", DAY, "12345", "101", 2, "1", "5655", IPE, "7",
             D("1000.5"), D("5.1"), D("5102.55"), None, None, None, True),
            ("1", NEXT, "12346", "ET-1", 1, "1", "1661", PERSON, None,
             D("0.3"), D("0.000001"), D("-12.5"), 0, None, None, True),
            ("2", NEXT, "9", "101", 1, "1", "5655", None, "7",
             2, D("-0.000001"), D("-12.5"), None, None, None, True),
        ],
        "bi_cliente: documento, nome, municipio, uf": [
            (PERSON, "Sítio Sabiá", "Lapa", "PR"),
            (IPE, "Posto Ipê Ltda", "Irati", "PR"),
        ],
        "bi_vendedor: codigo, nome": [("7", "Ana Lúcia")],
        "bi_produto: codigo, nome": [("101", "Diesel S10"), ("ET-1", "Etanol")],
    }),
    "MARGEM_DIA": ("Relatório de margem – 06.09.xlsx", {"Plan1": MARGIN}, {MARGIN_COLUMNS: MARGIN_ROWS}),
    "MARGEM_CONSOLIDADA": ("margem_consolidada.xlsx", {"Estoque": INVENTORY, "Notas": MARGIN}, {
        MARGIN_COLUMNS: MARGIN_ROWS,
        "bi_custo_inventario: filial, data, produto_codigo, estoque, custo_unitario": [
            ("1", NEXT, "101", 80000, D("5.001235")),
            ("1", NEXT, "201", 0, D("5.3")),
        ],
    }),
    "COMPRAS": ("relatorio.xlsx", {"COMPRAS": [
        ["Filial", "Data", "Nota Fiscal", "CNPJ Fornecedor", "Fornecedor", "Cód. Produto", "Quantidade",
         "Valor Unitário", "Valor Total", "Frete", "Modalidade"],
        [1, DAY, 500, 12345000165, "Usina Sabiá", 301, 30000, 3.5, 105000, 900, "fob"],
        [1, DAY, 500, "00.012.345/0001-65", "Usina Sabiá S.A.", 301, "1,000.25", "3.50", "3,500.88", None, None],
        [1, DAY, 500, "12.abc.345/01de-35", "Refinaria Cedro", 301, 1, None, 2, 0, "CIF"],
    ]}, {
        "bi_compra: filial, data, fornecedor_cnpj, nota, produto_codigo, sequencia, quantidade, valor_unitario,"
        " valor_total, frete, modalidade": [
            ("1", DAY, SABIA, "500", "301", 1, 30000, D("3.5"), 105000, 900, "FOB"),
            ("1", DAY, SABIA, "500", "301", 2, D("1000.25"), D("3.5"), D("3500.88"), None, None),
            ("1", DAY, ALPHA, "500", "301", 1, 1, None, 2, 0, "CIF"),
        ],
        "bi_fornecedor: cnpj, nome": [(SABIA, "Usina Sabiá S.A."), (ALPHA, "Refinaria Cedro")],
    }),
    "META": ("METAS 2025.xlsx", {"Plan1": [
        ["Competência", "Vendedor", "Meta", "Cód. Vendedor"],
        ["set/25", "  Célia   da Serra", 500000, "07"],
        [date(2025, 9, 17), "João", "1.250.000,00", None],
        ["outubro de 2025", "joão", 1, 8],
        ["2025-10", "JOAO", 1, 8],
        ["07/2025", "João", 9, 8],
    ]}, {
        "bi_meta: periodo, vendedor, tipo_meta, vendedor_codigo, valor": [
            (SEP, "CELIA DA SERRA", "VOLUME", "7", 500000),
            (SEP, "JOAO", "VOLUME", None, 1250000),
            (OCT, "JOAO", "VOLUME", "8", 1),
        ],
    }),
    "META_FERNANDO": ("objetivos.xlsx", {"Plan1": [
        ["Mês", "Vendedor", "Tipo de meta", "Meta"],
        ["09/2025", "Célia", "Margem líquida", 12000.75],
        ["09/2025", "Célia", None, 400000],
    ]}, {
        "bi_meta: periodo, vendedor, tipo_meta, vendedor_codigo, valor": [
            (SEP, "CELIA", "MARGEM LIQUIDA", None, D("12000.75")),
            (SEP, "CELIA", "VOLUME", None, 400000),
        ],
    }),
    "COTA_PETROBRAS": ("setembro.xlsx", {"Cota": [
        ["Período", "Polo", "Produto", "Modalidade", "Cota", "Retirado"],
        [SEP, "Araucária", "Óleo Diesel S10", "exa", 3000000, 2999999.5],
        [SEP, "Araucária", "Óleo Diesel S10", None, 100, None],
    ]}, {
        "bi_cota_petrobras: periodo, polo, produto, modalidade, cota, retirado": [
            (SEP, "ARAUCARIA", "OLEO DIESEL S10", "EXA", 3000000, D("2999999.5")),
            (SEP, "ARAUCARIA", "OLEO DIESEL S10", "GERAL", 100, None),
        ],
    }),
    "POSTOS": ("exportação.xlsx", {"Plan1": [
        ["Nº Autorizacao", "Data Publicação DOU - Autorização", "Código Instalação i-Simp", "Razão Social", "CNPJ",
         "Endereço", "COMPLEMENTO", "BAIRRO", "CEP", "UF", "MUNICÍPIO", "Vinculação a Distribuidor",
         "Data de Vinculação a Distribuidor", "Produto", "Tancagem (m³)", "Qtde de Bico", "Latitude", "Longitude"],
        ["PR/SP01", "07/02/2001", 1001, "POSTO IPÊ", IPE, "RUA A, 1", None, "CENTRO", 1310100, "SP", "SAO PAULO",
         "BANDEIRA BRANCA", "31/12/2019", "GASOLINA", 30, 4, "-22:34:30,180", "-47:03:00,000"],
        ["PR/PR02", None, "002", "TOTAL COMBUSTÍVEIS", SABIA, None, "LOTE 2", None, "84.500-000", "PR", "IRATI",
         None, None, None, None, None, -25.5, None],
        ["PR/SP01", "07/02/2001", 1001, "POSTO IPÊ (OUTRO NOME)", IPE, "RUA A, 1", None, "CENTRO", 1310100, "SP",
         "SAO PAULO", "BANDEIRA BRANCA", "31/12/2019", "ETANOL", 7.5, 2, "-22:34:30,180", "-47:03:00,000"],
    ]}, {
        "bi_posto: cnpj, razao_social, autorizacao, data_autorizacao, codigo_isimp, endereco, complemento, bairro,"
        " cep, uf, municipio, distribuidor, data_vinculacao, latitude, longitude, produtos": [
            (SABIA, "TOTAL COMBUSTÍVEIS", "PR/PR02", None, "2", None, "LOTE 2", None,
             "84500000", "PR", "IRATI", None, None, D("-25.5"), None, []),
            (IPE, "POSTO IPÊ", "PR/SP01", date(2001, 2, 7), "1001", "RUA A, 1", None, "CENTRO",
             "01310100", "SP", "SAO PAULO", "BANDEIRA BRANCA", date(2019, 12, 31), D("-22.57505"), D("-47.05"),
             [{"produto": "ETANOL", "tancagemM3": 7.5, "bicos": 2},
              {"produto": "GASOLINA", "tancagemM3": 30, "bicos": 4}]),
        ],
    }),
    "TRR": ("exportação.xlsx", {"Plan1": [
        ["CNPJ", "Razão Social", "Tipo de Instalação", "Qualificação da Empresa", "Número Autorização",
         "Data Publicação", "Endereço da Matriz", "Número", "Complemento", "Bairro", "CEP", "UF", "Município",
         "Capacidade Total"],
        [IPE, "TRR Ipê", "Base", "TRR", 123, "05.03.2010", "Rua B", 45, "Km 2", "Rural", "84500-000", "pr", "Irati",
         "90,5"],
        [IPE, "TRR Ipê (outra linha)", "Filial", "TRR", 124, None, None, None, None, None, None, "PR", None, 1],
    ]}, {
        "bi_trr: cnpj, razao_social, tipo_instalacao, qualificacao, autorizacao, data_autorizacao, endereco, numero,"
        " complemento, bairro, cep, uf, municipio, capacidade_m3": [
            (IPE, "TRR Ipê", "Base", "TRR", "123", date(2010, 3, 5), "Rua B", "45",
             "Km 2", "Rural", "84500000", "PR", "Irati", D("90.5")),
        ],
    }),
}  # fmt: skip


@pytest.mark.parametrize("tipo", TipoArquivo)
def test_golden(tipo, database):
    name, tabs, tables = CASES[tipo]
    loader, content = Loader(database), workbook(tabs)
    assert loader.detect(content, name) == tipo

    outcome = loader.load(content, name)

    assert (outcome.status, outcome.problemas) == ("SUCESSO", [])
    assert outcome.registros_processados == sum(len(rows) - 1 for rows in tabs.values())
    assert outcome.linhas_efetivas == sum(map(len, tables.values()))
    for selection, expected in tables.items():
        assert loader.rows(*selection.split(":")) == expected
    again = loader.load(content, name)
    assert (again.status, again.linhas_efetivas, again.linhas_removidas) == ("SUCESSO", 0, 0)
