"""The coverage calendar and the dashboard, a month at a time."""

import datetime as dt
from asyncio import gather, to_thread
from calendar import monthrange
from itertools import dropwhile
from typing import Annotated

from dishka.integrations.litestar import FromDishka
from litestar import get
from litestar.params import QueryParameter

from application.gaps import FindGaps
from application.queries.summary import Dimension, Summaries, Summary, SummaryItem
from application.queries.tables import Period
from domain.access import Escopo
from entrypoints.web import security
from entrypoints.web.screens.rendering import Html, Visit, render

_MONTH = QueryParameter(pattern=r"^(19|20)[0-9]{2}-(0[1-9]|1[0-2])$(?!\n)")
_READERS = security.page(security.allow(Escopo.LEITURA))


@get("/cobertura", opt=_READERS)
async def coverage(
    request: Visit,
    find: FromDishka[FindGaps],
    summaries: FromDishka[Summaries],
    mes: Annotated[str | None, _MONTH] = None,
) -> Html:
    latest = await to_thread(summaries.latest_day)
    if latest is None:
        return render(request, "coverage.html", branches={}, months=None)
    recent = find.recent()
    month = _month(mes or latest)
    # In a month's first days, the gaps that matter are in the one before.
    by_weeks = not mes and recent.de is not None and latest >= recent.de
    branches = await to_thread(find, recent if by_weeks else _whole(month))
    return render(request, "coverage.html", branches=branches, by_weeks=by_weeks, months=_choices(month, latest))


@get("/painel", opt=_READERS)
async def dashboard(
    request: Visit, summaries: FromDishka[Summaries], mes: Annotated[str | None, _MONTH] = None
) -> Html:
    latest = await to_thread(summaries.latest_day)
    if latest is None:
        return render(request, "dashboard.html", months=None)
    month = _month(mes or latest)
    days, sellers = await gather(
        *(to_thread(summaries.summary, _whole(month), by) for by in (Dimension.DIA, Dimension.VENDEDOR))
    )
    every_day = [month.replace(day=day + 1) for day in range(monthrange(month.year, month.month)[1])]
    return render(
        request,
        "dashboard.html",
        months=_choices(month, latest),
        last_sale=days.itens and dt.date.fromisoformat(str(days.itens[-1].chave)),
        series=_series(days, every_day, "%Y-%m-%d"),
        total=sellers.total,
        sellers=sorted(sellers.itens, key=lambda each: (not each.meta, -each.volume / (each.meta or 1))),
    )


@get("/painel/meses", opt=_READERS)
async def trend(request: Visit, summaries: FromDishka[Summaries], mes: Annotated[str, _MONTH]) -> Html:
    """A part of the dashboard that comes later, for it sums a year of rows."""
    last = _month(mes)
    months = [_shift(last, -back) for back in reversed(range(12))]
    summary = await to_thread(summaries.summary, Period(months[0], _whole(last).ate), Dimension.MES)
    since_the_first = dropwhile(lambda month: month[1] is None, _series(summary, months, "%Y-%m"))
    return render(request, "parts/trend.html", series=list(since_the_first))


def _series(summary: Summary, dates: list[dt.date], key: str) -> list[tuple[dt.date, SummaryItem | None]]:
    """With the dates that have nothing, so that a hole shows as one."""
    items = {item.chave: item for item in summary.itens}
    return [(date, items.get(format(date, key))) for date in dates]


def _month(within: str | dt.date) -> dt.date:
    return dt.date.fromisoformat(f"{str(within)[:7]}-01")


def _shift(month: dt.date, by: int) -> dt.date:
    year, index = divmod(month.year * 12 + month.month - 1 + by, 12)
    return dt.date(year, index + 1, 1)


def _whole(month: dt.date) -> Period:
    return Period(month, _shift(month, 1) - dt.timedelta(1))


def _choices(month: dt.date, latest: dt.date) -> dict[str, object]:
    listed = [_shift(_month(latest), -back) for back in range(24)]
    return {"shown": month, "previous": _shift(month, -1), "next": _shift(month, 1), "listed": listed}


HANDLERS = [coverage, dashboard, trend]
