"""What receiving costs: the 202, the status routes, memory under large uploads, refusals, and damaged files."""

import hashlib
import io
import itertools
import random
import statistics
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial

import httpx
import psutil
import psycopg

from benchmarks import history
from benchmarks.bench import Bench, Figure, at_most, megabytes, seconds
from domain.storage import StorageMode
from tests.support import over_limit
from tests.support.objects import minio_of
from tests.support.planilhas import goals, padded
from tests.support.system import System, zipped

MB = 1_000_000
_numbers = itertools.count(1)


def figures(bench: Bench) -> Iterator[Figure]:
    for measure in (large_upload, small_uploads, memory, refusals, damaged, status):
        yield from measure(bench)


def large_upload(bench: Bench) -> Iterator[Figure]:
    """Against a script that has the bytes in memory, hashes them and stores them where the mode does."""
    size = bench.size(40 * MB)

    def one_round(system: System, mode: StorageMode) -> dict[str, float]:
        content, garage = padded(goals(next(_numbers)), size, next(_numbers)), minio_of(system.env)
        send = _sender(system, {"meta.xlsx": padded(goals(next(_numbers)), size, next(_numbers))})
        with psycopg.connect(system.database_url, autocommit=True) as connection:

            def alone() -> None:
                checksum = hashlib.sha256(content).hexdigest()
                if mode.writes_postgres:
                    connection.execute("INSERT INTO alone VALUES (%s, %b)", [checksum, content])
                if mode.writes_garage:
                    garage.put_object(system.env["GARAGE_BUCKET"], checksum, io.BytesIO(content), len(content))

            return {"alone": _timed(alone), "service": _timed(send)}

    for mode in StorageMode:
        with _api(bench, S3_FILE_STORAGE=mode) as system:
            system.sql("CREATE TABLE alone (checksum text, content bytea STORAGE EXTERNAL)")
            took = bench.medians(partial(one_round, system, mode))
        measure = f"the 202 for {size / MB:.0f} MB in `{mode}`, hashing and storing alone"
        yield at_most(measure, took["service"], took["alone"], 1.5)


def small_uploads(bench: Bench) -> Iterator[Figure]:
    with _api(bench) as system:
        for count, rounds in ((1, 10 * bench.rounds), (200, bench.rounds)):
            lotes = ({f"meta {n}.xlsx": goals(next(_numbers)) for n in range(count)} for _ in range(rounds))
            took = statistics.median(_timed(_sender(system, files)) for files in lotes)
            yield Figure(f"the 202 for a lote of {count} small workbook{'s' * (count > 1)}", seconds(took))


def memory(bench: Bench) -> Iterator[Figure]:
    size, count = bench.size(45 * MB), 20
    with _api(bench) as system, ThreadPoolExecutor(count) as threads:
        senders = [_sender(system, {"meta.xlsx": padded(goals(next(_numbers)), size, n)}) for n in range(count)]
        api, peak = psutil.Process(system.api.process.pid), 0.0
        sending = [threads.submit(send) for send in senders]
        while wait(sending, timeout=0.01).not_done:
            peak = max(peak, api.memory_info().rss / MB)
        for sent in sending:
            sent.result()
    measure = f"the API's peak memory, {count} uploads of {size / MB:.0f} MB at once"
    yield Figure(measure, megabytes(peak), target="under 400 MB", met=peak < 400)


def refusals(bench: Bench) -> Iterator[Figure]:
    with _api(bench) as system:
        took = {limit: _timed(_sender(system, files(), 413)) for limit, files in over_limit.UPLOADS.items()}
        took["a zip that lies"] = _timed(_sender(system, over_limit.lying_zip(), 400))
    for limit, spent in took.items():
        yield Figure(f"refusal past a limit: {limit}", seconds(spent), target="within 2 s", met=spent < 2)


def damaged(bench: Bench) -> Iterator[Figure]:
    """Those that are accepted are loaded too, so that a hang in a worker shows."""
    chance, count, replies, lotes, slowest = random.Random(1), bench.size(2000), Counter[int](), [], 0.0
    with bench.system() as system:
        for number in range(count):
            started = time.perf_counter()
            reply = system.upload(_damage(goals(number), chance))
            slowest = max(slowest, time.perf_counter() - started)
            replies[reply.status_code] += 1
            if reply.is_success:
                lotes.append(reply.json()["lote"])
        crashes = sum(item["erroCodigo"] == "falha_interna" for lote in lotes for item in system.wait(lote)["itens"])
    result = ", ".join(f"{total} x {code}" for code, total in sorted(replies.items())) + f"; {crashes} `falha_interna`"
    measure = f"{count:,} damaged zips and workbooks: the slowest reply"
    yield Figure(measure, seconds(slowest), result=result, target="no 500, no hang", met=max(replies) < 500)


def _damage(content: bytes, chance: random.Random) -> dict[str, bytes]:
    """Spoils one layer: a part's XML, the workbook's own zip, or the zip around it."""

    def spoil(data: bytes) -> bytes:
        spoilt = bytearray(data)
        for _ in range(chance.choice([1, 1, 3, 20])):
            at, length = chance.randrange(len(spoilt) + 1), chance.choice([1, 1, 2, 4, 64])
            spoilt[at : at + length] = chance.choice([chance.randbytes(length), b"\xff" * length, bytes(length), b""])
        return bytes(spoilt[: chance.randrange(len(data))] if chance.random() < 0.1 else spoilt)

    match chance.randrange(3):
        case 0:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                parts = {name: archive.read(name) for name in archive.namelist()}
            name = chance.choice([name for name in parts if "theme" not in name and "docProps" not in name])
            return {"meta.xlsx": zipped(parts | {name: spoil(parts[name])})}
        case 1:
            return {"meta.xlsx": spoil(content)}
        case _:
            return {"lote.zip": spoil(zipped({"pasta/meta.xlsx": content, "~$meta.xlsx": b"x"}))}


def status(bench: Bench) -> Iterator[Figure]:
    """The two systems are asked in turn, so that they meet the same noise."""
    many = bench.size(100_000)
    with _api(bench) as full, _api(bench) as small:
        routes = []
        for system, uploads in ((full, many), (small, 100)):
            history.fill(system.database_url, rows=1000, uploads=uploads)
            [(id, lote)] = system.sql("SELECT id, conjunto_id FROM xls_processamento ORDER BY id DESC LIMIT 1")
            listing = "/api/comercial/processamentos"
            paths = {
                "list": listing,
                "list by status and tipo": f"{listing}?status=SUCESSO&tipo=MARGEM_DIA",
                "list by a rare status": f"{listing}?status=ERRO",
                "search by name": f"{listing}?busca=(77).xlsx",
                "detail": f"{listing}/{id}",
                "log": f"{listing}/{id}/logs",
                "lote": f"/api/comercial/lotes/{lote}",
            }
            routes.append({name: partial(_get, system.anonymous, path) for name, path in paths.items()})
        for name in routes[0]:
            pairs = [[_timed(calls[name]) for calls in routes] for _ in range(20 * bench.rounds)]
            ours, base = map(statistics.median, zip(*pairs, strict=True))
            yield at_most(f"status, {many:,} uploads against 100: {name}", ours, base, 2)
        took = statistics.median(_timed(partial(_get, full.anonymous, f"{listing}?busca=margem")) for _ in range(5))
        yield Figure(f"a search that matches, and so counts, half of {many:,} uploads", seconds(took))


@contextmanager
def _api(bench: Bench, **variables: str) -> Iterator[System]:
    """A warm API, with no worker to compete with it."""
    with bench.system(**variables) as system:
        system.workers[0].kill()
        _sender(system, {"meta.xlsx": goals(next(_numbers))})()
        yield system


def _sender(system: System, files: dict[str, bytes], expected: int = 202) -> Callable[[], None]:
    part = next(iter(files.items())) if len(files) == 1 else ("lote.zip", zipped(files))
    request = system.client.build_request("POST", "/api/xls/processar", files={"arquivo": part})

    def send() -> None:
        reply = system.client.send(request)
        if reply.status_code != expected:
            raise RuntimeError(f"{reply.status_code} instead of {expected}: {reply.text}")

    return send


def _get(client: httpx.Client, path: str) -> None:
    client.get(path).raise_for_status()


def _timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started
