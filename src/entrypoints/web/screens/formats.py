"""Numbers and dates as they are written in Brazil. Each function is a filter of the templates."""

import datetime as dt
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal, localcontext

NOTHING = "—"
MONTHS = (
    *("janeiro", "fevereiro", "março", "abril", "maio", "junho"),
    *("julho", "agosto", "setembro", "outubro", "novembro", "dezembro"),
)
_BRAZILIAN = str.maketrans(",.", ".,")


def number(value: int | Decimal | None, places: int = 0) -> str:
    """Rounded as Excel does."""
    if value is None:
        return NOTHING
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(value):z,.{places}f}".translate(_BRAZILIAN)


def exact(value: int | Decimal, *, cents: bool = False) -> str:
    """With every digit, and with cents if it has any fraction."""
    places = len(f"{Decimal(value):f}".partition(".")[2].rstrip("0"))
    return number(value, max(places, 2) if places or cents else 0)


def money(value: Decimal | None) -> str:
    return NOTHING if value is None else f"R$\N{NO-BREAK SPACE}{number(value, 2)}"


def percent(part: Decimal | None, whole: Decimal | int | None = 1, places: int = 1) -> str:
    """Cut short, so that 100% is never shown for less."""
    if part is None or not whole:
        return NOTHING
    with localcontext(rounding=ROUND_DOWN):
        return f"{100 * part / whole:z,.{places}f}%".translate(_BRAZILIAN)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def day(value: dt.date | None) -> str:
    return f"{value:%d/%m/%Y}" if value else NOTHING


def moment(value: dt.datetime | None) -> str:
    """In the zone that it came with, which is the business's."""
    return f"{value:%d/%m/%Y %H:%M}" if value else NOTHING


def month(value: dt.date) -> str:
    return f"{MONTHS[value.month - 1]} de {value.year}"


def short_month(value: dt.date) -> str:
    return f"{MONTHS[value.month - 1][:3]}/{value:%y}"


def period(first: dt.date | None, last: dt.date | None) -> str:
    return " a ".join(dict.fromkeys((day(first), day(last))))


def duration(milliseconds: int) -> str:
    return f"{number(Decimal(milliseconds) / 1000, 2 if milliseconds < 1000 else 1)} s"


def document(digits: str) -> str:
    mask = {11: "###.###.###-##", 14: "##.###.###/####-##"}.get(len(digits))
    return mask.replace("#", "{}").format(*digits) if mask else digits


FILTERS: list[Callable[..., str]] = [
    *(number, money, percent, counted),
    *(day, moment, month, short_month, period, duration),
]
