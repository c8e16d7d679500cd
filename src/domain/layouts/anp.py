"""ANP's public registers."""

from domain.layouts.model import Field, Kind, Layout, Need, Nested, Scope, Table

_BY_STATE = Scope("uf", None)
_COMPANY = (
    Field("cnpj", Kind.CNPJ, ("CNPJ",), Need.CELL),
    Field("razao_social", Kind.TEXT, ("Razão Social",), Need.CELL),
)
_PLACE = (
    Field("complemento", Kind.TEXT, ("Complemento",)),
    Field("bairro", Kind.TEXT, ("Bairro",)),
    Field("cep", Kind.CEP, ("CEP",)),
    Field("uf", Kind.CODE, ("UF",)),
    Field("municipio", Kind.TEXT, ("Município",)),
)

STATIONS = Layout(
    source="postos",
    title="Postos",
    table=Table("bi_posto", ("cnpj",)),
    fields=(
        Field("autorizacao", Kind.TEXT, ("Nº Autorizacao",)),
        Field("data_autorizacao", Kind.DATE, ("Data Publicação DOU - Autorização",)),
        Field("codigo_isimp", Kind.CODE, ("Código Instalação i-Simp",)),
        *_COMPANY,
        Field("endereco", Kind.TEXT, ("Endereço",)),
        *_PLACE,
        Field("distribuidor", Kind.TEXT, ("Vinculação a Distribuidor",), Need.COLUMN),
        Field("data_vinculacao", Kind.DATE, ("Data de Vinculação a Distribuidor",)),
        Field("produtos.produto", Kind.TEXT, ("Produto",)),
        Field("produtos.tancagemM3", Kind.NUMBER, ("Tancagem (m³)",)),
        Field("produtos.bicos", Kind.NUMBER, ("Qtde de Bico",)),
        Field("latitude", Kind.DEGREES, ("Latitude",)),
        Field("longitude", Kind.DEGREES, ("Longitude",)),
    ),
    scope=_BY_STATE,
    nested=Nested("produtos", sorted_by="produto"),
    public=True,
)

RETAILERS = Layout(
    source="trr",
    title="TRR",
    table=Table("bi_trr", ("cnpj",)),
    fields=(
        *_COMPANY,
        Field("tipo_instalacao", Kind.TEXT, ("Tipo de Instalação",)),
        Field("qualificacao", Kind.TEXT, ("Qualificação da Empresa",)),
        Field("autorizacao", Kind.TEXT, ("Número Autorização",)),
        Field("data_autorizacao", Kind.DATE, ("Data Publicação",)),
        Field("endereco", Kind.TEXT, ("Endereço", "Endereço da Matriz")),
        Field("numero", Kind.TEXT, ("Número",)),
        *_PLACE,
        Field("capacidade_m3", Kind.NUMBER, ("Capacidade Total",), amount=True),
    ),
    scope=_BY_STATE,
    public=True,
)
