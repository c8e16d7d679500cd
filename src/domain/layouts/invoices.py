"""Sales, margins, inventory and purchases: what is said per branch and day."""

from domain.layouts.model import SEQUENCE, Field, Guard, Kind, Layout, Need, Register, Scope, Table

_LINE = ("filial", "data", "nota", "produto_codigo", SEQUENCE)
MOVIMENTO = Table("bi_movimento", _LINE)

_GUARD = Guard(rows=10, percent=10, per_group=True)
_BRANCH_PERIOD = Scope("filial", "data", continuous=True, item=("filial", "nota"), guard=_GUARD)

_FILIAL = Field("filial", Kind.CODE, ("Filial", "Cód. Filial"), Need.CELL)
_DATES = ("Data", "Data Emissão", "Emissão")
_DATA = Field("data", Kind.INVOICE_DATE, _DATES, Need.CELL)
_NOTA = Field("nota", Kind.INVOICE, ("Nota", "NF", "Nota Fiscal"), Need.CELL)
_PRODUTO = Field("produto_codigo", Kind.CODE, ("Cód. Produto", "Código do Produto"), Need.CELL)
_QUANTIDADE = Field("quantidade", Kind.NUMBER, ("Quantidade", "Qtde", "Volume"), Need.CELL, amount=True)
_VALOR_TOTAL = Field("valor_total", Kind.NUMBER, ("Valor Total", "Vlr. Total"), Need.CELL, amount=True)
_VALOR_UNITARIO = Field("valor_unitario", Kind.NUMBER, ("Valor Unitário", "Preço Unitário"))
_FRETE = Field("frete", Kind.NUMBER, ("Frete",), amount=True)
_DOCUMENTS = ("CNPJ/CPF", "CPF/CNPJ", "CNPJ")
SELLER_CODES = ("Cód. Vendedor", "Código do Vendedor")

SALES = Layout(
    source="vendas",
    title="Vendas",
    table=MOVIMENTO,
    fields=(
        _FILIAL,
        _DATA,
        _NOTA,
        Field("serie", Kind.CODE, ("Série",)),
        Field("cfop", Kind.CODE, ("CFOP",)),
        Field("cliente_documento", Kind.DOCUMENT, _DOCUMENTS, Need.COLUMN),
        Field("bi_cliente.nome", Kind.TEXT, ("Cliente", "Razão Social"), Need.COLUMN),
        Field("bi_cliente.municipio", Kind.TEXT, ("Município", "Cidade")),
        Field("bi_cliente.uf", Kind.CODE, ("UF",)),
        Field("vendedor_codigo", Kind.CODE, SELLER_CODES, Need.COLUMN),
        Field("bi_vendedor.nome", Kind.TEXT, ("Vendedor",)),
        _PRODUTO,
        Field("bi_produto.nome", Kind.TEXT, ("Produto",)),
        _QUANTIDADE,
        _VALOR_UNITARIO,
        _VALOR_TOTAL,
        Field("prazo_dias", Kind.NUMBER, ("Prazo",)),
        Field("placa", Kind.CODE, ("Placa",)),
    ),
    scope=_BRANCH_PERIOD,
    registers=(
        Register(Table("bi_cliente", ("documento",)), by="cliente_documento"),
        Register(Table("bi_vendedor", ("codigo",)), by="vendedor_codigo"),
        Register(Table("bi_produto", ("codigo",)), by="produto_codigo"),
    ),
)

MARGIN = Layout(
    source="margem",
    title="Margem",
    table=Table("xls_margem", _LINE),
    fields=(
        _FILIAL,
        _DATA,
        _NOTA,
        Field("cliente_documento", Kind.DOCUMENT, _DOCUMENTS),
        Field("vendedor_codigo", Kind.CODE, SELLER_CODES),
        _PRODUTO,
        _QUANTIDADE,
        _VALOR_TOTAL,
        Field("custo_total", Kind.NUMBER, ("Custo Total",), Need.CELL, amount=True),
        _FRETE,
        Field("margem", Kind.NUMBER, ("Margem",), Need.CELL, amount=True),
    ),
    scope=_BRANCH_PERIOD,
    feeds=MOVIMENTO,
)

INVENTORY = Layout(
    source="inventario",
    title="Inventário",
    table=Table("bi_custo_inventario", ("filial", "data", "produto_codigo")),
    fields=(
        _FILIAL,
        Field("data", Kind.DATE, _DATES, Need.CELL),
        _PRODUTO,
        Field("estoque", Kind.NUMBER, ("Estoque",), Need.CELL, amount=True),
        Field("custo_unitario", Kind.NUMBER, ("Custo Unitário",), Need.CELL),
    ),
    scope=Scope("filial", "data", item=("filial", "produto_codigo"), guard=_GUARD),
)

PURCHASES = Layout(
    source="compras",
    title="Compras",
    table=Table("bi_compra", ("filial", "data", "fornecedor_cnpj", "nota", "produto_codigo", SEQUENCE)),
    fields=(
        _FILIAL,
        _DATA,
        _NOTA,
        Field("fornecedor_cnpj", Kind.CNPJ, ("CNPJ Fornecedor", "CNPJ"), Need.CELL),
        Field("bi_fornecedor.nome", Kind.TEXT, ("Fornecedor",), Need.CELL),
        _PRODUTO,
        _QUANTIDADE,
        _VALOR_UNITARIO,
        _VALOR_TOTAL,
        _FRETE,
        Field("modalidade", Kind.CODE, ("Modalidade",)),
    ),
    scope=Scope("filial", "data", continuous=True, item=("filial", "fornecedor_cnpj", "nota"), guard=_GUARD),
    registers=(Register(Table("bi_fornecedor", ("cnpj",)), by="fornecedor_cnpj"),),
)
