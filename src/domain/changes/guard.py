"""The removal guard: a filtered export or a mistyped date must not wipe a month."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Mapping

from domain.batch import Part
from domain.changes.plan import Plan
from domain.layouts import DATA_TABLES
from domain.layouts.model import Layout, Table
from domain.problems import Gravidade, Problem, Rejected

CODIGO = "remocao_em_massa"
SHOWN = 500
"""How many of the rows that would go are listed for the administrator."""


def may_trip(plan: Plan, removed: int) -> bool:
    """Whether it is worth counting what is stored."""
    guard = plan.layout.scope.guard
    return guard is not None and removed > guard.rows


def excesses(plan: Plan, removed: Mapping[Part, int], stored: Mapping[Part, int]) -> list[Problem]:
    """One problem for each day, period or month that would lose too many of one table's rows."""
    guard = plan.layout.scope.guard
    if guard is None:
        return []
    gone: Counter[Part] = Counter()
    held: Counter[Part] = Counter()
    for part, count in stored.items():
        group, date = part
        if guard.per_group and part not in plan.parts:
            continue
        for bucket in (part, (group, "")) if guard.per_group else (("", date),):
            held[bucket] += count
            gone[bucket] += removed.get(part, 0)
    return [
        Problem(
            gravidade=Gravidade.ERRO,
            codigo=CODIGO,
            mensagem=f"{_place(plan, bucket)}: {gone[bucket]} de {held[bucket]} linhas seriam removidas.",
        )
        for bucket in sorted(gone)
        if gone[bucket] > guard.rows and gone[bucket] * 100 > held[bucket] * guard.percent
    ]


def describe(layout: Layout, keys: Iterable[Mapping[str, object]]) -> list[Problem]:
    names = {field.column: field.headers[0] for field in layout.fields if field.headers}

    def shown(column: str, value: object) -> str:
        return f"{names[column]} {format(value, '%d/%m/%Y') if isinstance(value, dt.date) else value}"

    return [
        Problem(
            gravidade=Gravidade.AVISO,
            codigo="linha_seria_removida",
            mensagem="Esta linha gravada não está na planilha, e seria removida.",
            valor=", ".join(shown(column, value) for column, value in key.items() if column in names),
        )
        for key in keys
    ]


def rejection(table: Table, removed: int) -> Rejected:
    where = table.name if table.name in DATA_TABLES else "das margens já recebidas"
    return Rejected(
        CODIGO,
        f"A planilha removeria {removed} linhas ({where}), mais do que o normal, e nada foi gravado. "
        "Veja se foi exportada com um filtro ou tem uma data errada; se estiver certa, um administrador a confirma.",
    )


def _place(plan: Plan, bucket: Part) -> str:
    group, date = bucket
    if not group:
        return f"Mês {dt.date.fromisoformat(date):%m/%Y}"
    dates = [date] if date else sorted(day for of, day in plan.parts if of == group)
    first, last = (f"{dt.date.fromisoformat(day):%d/%m/%Y}" for day in (dates[0], dates[-1]))
    name = f"{str(plan.layout.scope.group).capitalize()} {group}"
    return f"{name}, em {first}" if date else f"{name}, no período de {first} a {last}"
