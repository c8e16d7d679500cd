"""Whose goal is whose. Goals are typed by hand under a name, and sales come under a code."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from domain.text import fold


class Seller(Struct, frozen=True):
    code: str | None
    name: str | None


class Goal(Struct, frozen=True):
    month: dt.date
    code: str | None
    name: str
    """As the `name` kind leaves it."""
    value: Decimal
    source: str


def goals_by_seller(goals: Sequence[Goal], sellers: Iterable[Seller]) -> dict[tuple[dt.date, Seller], Decimal]:
    """Gives each goal to one seller: by its code or, with none, by a name that only one has; else to one of its own.

    `goals` come oldest first. Where two sources spell one seller differently, the later replaces the earlier, as
    it would have in the table under one spelling.
    """
    by_code = {seller.code: seller for seller in sellers}
    namesakes = defaultdict(list)
    for seller in by_code.values():
        namesakes[fold(seller.name or "")].append(seller)
    by_name = {name: found[0] for name, found in namesakes.items() if len(found) == 1}
    for goal in goals:
        by_code.setdefault(goal.code, Seller(goal.code, goal.name))

    values: dict[tuple[dt.date, Seller], Decimal] = {}
    sources: dict[tuple[dt.date, Seller], str] = {}
    for goal in goals:
        seller = by_code[goal.code] if goal.code else by_name.get(goal.name, Seller(None, goal.name))
        key = (goal.month, seller)
        values[key] = goal.value + (values[key] if sources.get(key) == goal.source else 0)
        sources[key] = goal.source
    return values
