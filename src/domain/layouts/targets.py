"""Goals and quotas: what is said per month."""

from domain.layouts.invoices import SELLER_CODES
from domain.layouts.model import Field, Guard, Kind, Layout, Need, Scope, Table

_GUARD = Guard(rows=2, percent=10, per_group=False)
_PERIODO = Field("periodo", Kind.MONTH, ("Período", "Mês", "Competência"), Need.CELL)

_META = Table("bi_meta", ("periodo", "vendedor", "tipo_meta"))
_GOAL = ("vendedor", "tipo_meta")
_GOAL_FIELDS = (
    _PERIODO,
    Field("vendedor_codigo", Kind.CODE, SELLER_CODES),
    Field("vendedor", Kind.NAME, ("Vendedor",), Need.CELL),
    Field("valor", Kind.NUMBER, ("Meta",), Need.CELL, amount=True),
)

GOALS = Layout(
    source="meta",
    title="Metas",
    table=_META,
    fields=(*_GOAL_FIELDS, Field("tipo_meta", Kind.NAME, (), default="VOLUME")),
    scope=Scope(None, "periodo", item=_GOAL, guard=_GUARD, shared=True),
)

SELLER_GOALS = Layout(
    source="meta_vendedor",
    title="Meta por vendedor",
    table=_META,
    fields=(*_GOAL_FIELDS, Field("tipo_meta", Kind.NAME, ("Tipo de meta",), default="VOLUME")),
    scope=Scope("vendedor", "periodo", item=_GOAL, guard=_GUARD, shared=True, spared=("tipo_meta", "VOLUME")),
)

QUOTAS = Layout(
    source="cota",
    title="Cotas",
    table=Table("bi_cota_petrobras", ("periodo", "polo", "produto", "modalidade")),
    fields=(
        _PERIODO,
        Field("polo", Kind.NAME, ("Polo",), Need.CELL),
        Field("produto", Kind.NAME, ("Produto",), Need.CELL),
        Field("modalidade", Kind.CODE, ("Modalidade",), default="GERAL"),
        Field("cota", Kind.NUMBER, ("Cota",), Need.CELL, amount=True),
        Field("retirado", Kind.NUMBER, ("Retirado",), amount=True),
    ),
    scope=Scope("polo", "periodo", item=("polo", "produto", "modalidade"), guard=_GUARD),
)
