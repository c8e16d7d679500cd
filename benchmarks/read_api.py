"""What the read API costs on a database that `benchmarks.history` has filled.

Each function takes an `httpx.Client` that carries a key to a running `serve`, and returns its figures by name.
"""

import re
import statistics
import subprocess
import time
from collections.abc import Callable

import httpx
import psutil
import psycopg

from adapters.postgres.bi.summary import sums_query
from application.queries.summary import Dimension
from application.queries.tables import Period
from benchmarks.history import LAST_DAY
from entrypoints.local import programs

ROUNDS = 7
MONTH = Period(LAST_DAY.replace(day=1), LAST_DAY)
_IN_MONTH = {"de": str(MONTH.de), "ate": str(MONTH.ate)}
_ROWS = "/api/bi/movimento"


def paging(client: httpx.Client, size: int = 1000) -> dict[str, float]:
    """Target: `ratio` at most 2. The last page is the last full one, with a period that starts before the first row."""
    query = {"de": "2000-01-01", "limite": size}
    cursors = [None]
    # A cursor is a key, so one from the last days serves for the whole table.
    recent = query | {"de": str(LAST_DAY.replace(day=LAST_DAY.day - 2))}
    while cursor := _get(client, _ROWS, recent | {"cursor": cursors[-1]}).json()["proximoCursor"]:
        cursors.append(cursor)
    first, last = _medians(
        lambda: _seconds(client, _ROWS, query), lambda: _seconds(client, _ROWS, query | {"cursor": cursors[-2]})
    )
    return {"first_s": first, "last_s": last, "ratio": last / first}


def summary(client: httpx.Client, url: str, by: Dimension = Dimension.VENDEDOR) -> dict[str, float]:
    """Target: `ratio` at most 1.5. psql's time is that of the statement alone, in a session that has run it before."""
    statement = sums_query(MONTH, by).as_string()
    command = [programs.installed() / "psql", url, "-Xq", "-o", "/dev/null", "-c", "SET jit = off"]

    def psql() -> float:
        run = [*command, "-c", statement, "-c", r"\timing on", "-c", statement]
        printed = subprocess.run(run, capture_output=True, text=True, check=True, env={"LC_ALL": "C"}).stdout
        return float(re.findall(r"Time: ([\d.]+) ms", printed)[-1]) / 1000

    api, direct = _medians(lambda: _seconds(client, "/api/bi/resumo", _IN_MONTH | {"por": by.value}), psql)
    return {"api_s": api, "psql_s": direct, "ratio": api / direct}


def export(client: httpx.Client, url: str, api_pid: int, rows: int = 1_000_000) -> dict[str, float]:
    """Target: `growth_mb` does not follow `rows`. Exports the whole days that hold the first `rows` rows."""
    with psycopg.connect(url) as connection:
        [(ate, expected)] = connection.execute(
            """SELECT ate, (SELECT count(*) FROM bi_movimento WHERE data <= ate)
            FROM (SELECT max(data) AS ate FROM (SELECT data FROM bi_movimento ORDER BY data LIMIT %s) first) last""",
            [rows],
        )
    api = psutil.Process(api_pid)
    before = peak = api.memory_info().rss
    lines = size = 0
    start = time.perf_counter()
    with client.stream("GET", _ROWS, params={"formato": "csv", "ate": str(ate)}) as reply:
        for chunk in reply.raise_for_status().iter_bytes():
            lines, size = lines + chunk.count(b"\n"), size + len(chunk)
            peak = max(peak, api.memory_info().rss)
    if lines != expected + 1:
        raise AssertionError(f"exported {lines - 1} rows of {expected}")
    seconds = time.perf_counter() - start
    return {"rows": expected, "seconds": seconds, "file_mb": size / 1e6, "growth_mb": (peak - before) / 1e6}


def screens(client: httpx.Client) -> dict[str, float]:
    """Seconds for each question that a screen asks."""
    upload = _get(client, _ROWS, {"de": str(LAST_DAY), "limite": 1}).json()["itens"][0]["processamentoId"]
    year = {"de": str(LAST_DAY.replace(year=LAST_DAY.year - 1, month=9, day=1)), "ate": str(LAST_DAY)}
    questions = {
        "month_by_day_s": ("/api/bi/resumo", _IN_MONTH | {"por": "dia"}),
        "month_by_seller_s": ("/api/bi/resumo", _IN_MONTH | {"por": "vendedor"}),
        "year_by_month_s": ("/api/bi/resumo", year | {"por": "mes"}),
        "coverage_s": ("/api/bi/cobertura", _IN_MONTH),
        "changes_s": (f"/api/comercial/processamentos/{upload}/alteracoes", {"limite": 50}),
    }
    return {name: _medians(lambda asked=asked: _seconds(client, *asked))[0] for name, asked in questions.items()}


def _get(client: httpx.Client, route: str, query: dict) -> httpx.Response:
    return client.get(route, params={name: value for name, value in query.items() if value}).raise_for_status()


def _seconds(client: httpx.Client, route: str, query: dict) -> float:
    return _get(client, route, query).elapsed.total_seconds()


def _medians(*timers: Callable[[], float]) -> list[float]:
    """In turns, after a round that warms the caches."""
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
