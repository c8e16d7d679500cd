"""Plausible cells for a field of which only the kind is known."""

import datetime as dt
from collections.abc import Callable, Sequence
from decimal import Decimal

from application.ports.writer import Value
from application.samples.cast import cnpj
from domain.layouts.model import SEQUENCE, Field, Kind, Layout

_GROUPS = 4


def filler(layout: Layout, days: Sequence[dt.date], size: int) -> Callable[[Field, int], Value]:
    """The cell of a field in the nth of `size` rows. No two rows have the same key."""
    scope = layout.scope
    few_groups = bool(set(layout.table.key) - {scope.group, scope.date, SEQUENCE})

    def fill(field: Field, n: int) -> Value:
        day = days[n * len(days) // size % len(days)]
        return field.default or _cell(field, n % _GROUPS if few_groups and field.column == scope.group else n, day)

    return fill


def _cell(field: Field, n: int, day: dt.date) -> Value:
    match field.kind:
        case Kind.CODE | Kind.INVOICE:
            return str(n + 1)
        case Kind.NUMBER:
            return Decimal(10_000 + n * 7919 % 990_000) / 100
        case Kind.DATE | Kind.INVOICE_DATE:
            return day
        case Kind.MONTH:
            return day.replace(day=1)
        case Kind.DOCUMENT | Kind.CNPJ:
            return cnpj(n)
        case Kind.CEP:
            return f"{80_000 + n % 7000}-000"
        case Kind.DEGREES:
            return Decimal(-250_000 - n % 9000) / 10_000
        case _:
            return f"{field.headers[0]} {n + 1}"
