"""Loads through HTTP, beside the peers: the same files, the same PostgreSQL, in turns."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path

import psutil

from benchmarks import history, workbooks
from benchmarks.bench import Bench, Figure, at_most, faster, megabytes, seconds
from benchmarks.yardstick import sales
from domain.layouts import PROFILES
from domain.tipo import TipoArquivo
from tests.support.system import System

_PEERS = Path(sales.__file__).with_name("peers.py")
_SHARED_COLUMNS = """filial, data, nota, produto_codigo, sequencia, serie, cfop, placa, cliente_documento,
    vendedor_codigo, quantidade, valor_unitario, valor_total, prazo_dias"""
_STORED = f"id, {_SHARED_COLUMNS}, custo_total, frete, margem, confirmado, processamento_id"


def headline(bench: Bench) -> Iterator[Figure]:
    rows = bench.size(200_000)
    times = _duel(bench, workbooks.report(bench.folder, rows), "polars", "pandas")
    for stage, name in (("first", "first load"), ("reload", "revision")):
        yield faster(f"{rows:,} rows, {name}: `tempoMs`, polars", times[stage], times[f"polars {stage}"], 2)
        yield faster(f"{name}: sent to `SUCESSO`, polars", times[f"{stage} seen"], times[f"polars {stage}"], 1.5)
        yield faster(f"{name}: sent to `SUCESSO`, pandas", times[f"{stage} seen"], times[f"pandas {stage}"], 15)
        spent = " + ".join(seconds(times[f"{stage} {who}"]) for who in ("child", "postgres"))
        yield Figure(f"{name}: CPU of the loading process + PostgreSQL", spent)
    yield at_most("peak memory of the loading process, polars", times["peak"], times["polars peak"], 0.5, megabytes)


def variants(bench: Bench) -> Iterator[Figure]:
    rows = bench.size(200_000)
    plain = workbooks.report(bench.folder, rows)
    cases = {way: (workbooks.report(bench.folder, rows, way), None) for way in workbooks.ways()}
    cases[f"other months stored ({5 * rows:,} rows)"] = (
        plain,
        lambda system: history.fill(system.database_url, rows=5 * rows, uploads=500),
    )
    cases["days that have margins"] = plain, lambda system: _send(system, workbooks.margin(bench.folder, rows))
    for case, (files, prepare) in cases.items():
        times = _duel(bench, files, "polars", prepare=prepare)
        for stage, name in (("first", "first load"), ("reload", "revision")):
            yield faster(f"{case}, {name}: `tempoMs`, polars", times[stage], times[f"polars {stage}"], 2)


def sizes(bench: Bench) -> Iterator[Figure]:
    small = bench.size(5_000)
    times = _duel(bench, workbooks.report(bench.folder, small), "polars")
    # The peer's process loads two files, so its second load is taken off.
    whole = times["polars process"] - times["polars reload"]
    yield faster(f"{small:,} rows, sent to `SUCESSO`, the polars process", times["first seen"], whole, 2)
    few, many = bench.size(50_000), bench.size(500_000)
    low, high = (_duel(bench, workbooks.report(bench.folder, rows)) for rows in (few, many))
    yield at_most(f"{many:,} rows against {few:,}: time", high["first"], low["first"], 11)
    yield at_most(f"{many:,} rows against {few:,}: memory", high["peak"], low["peak"], 2, megabytes)


def kinds(bench: Bench) -> Iterator[Figure]:
    """Each tipo's sample into an empty database, per cell of its sheets, against the sales report's."""
    for rows in (bench.size(5_000), bench.size(200_000)):
        per_cell = {}
        for tipo in PROFILES:
            path = workbooks.sample(bench.folder, rows, tipo)
            figures = bench.medians(partial(_alone, bench, tipo, path))
            per_cell[tipo] = figures["load"] / figures["cells"]
            ratio = per_cell[tipo] / per_cell[TipoArquivo.RELATORIO18]
            cost = f"{per_cell[tipo] * 1e6:.2f} µs a cell"
            yield Figure(
                f"`{tipo}`, {rows:,} rows", seconds(figures["load"]), cost, f"{ratio:.2f}x", "at most 2x", ratio <= 2
            )


def interfaces(bench: Bench) -> Iterator[Figure]:
    rows, files = bench.size(200_000), bench.size(200)
    report, _ = workbooks.report(bench.folder, rows)
    small, _ = workbooks.report(bench.folder, bench.size(5_000))
    lote = {f"Relatório 18 filial {n}.xlsx": branch_report(bench, 100, n).read_bytes() for n in range(100, 100 + files)}

    def one_round() -> dict[str, float]:
        with bench.system() as system:
            send = partial(system.cli, "send", "--url", system.url)
            return {
                f"dry run, {rows:,} rows": _time(lambda: system.upload(report, "/api/xls/conferir").raise_for_status()),
                f"`send`, {rows:,} rows, as a whole process": _time(lambda: send(report).check_returncode()),
                "`send`, a duplicate of it": _time(lambda: send(report).check_returncode()),
                f"dry run, {bench.size(5_000):,} rows": _time(
                    lambda: system.upload(small, "/api/xls/conferir").raise_for_status()
                ),
                f"a lote of {files} reports of 100 rows, sent to complete": _time(lambda: _send(system, lote)),
            }

    for measure, value in bench.medians(one_round).items():
        yield Figure(measure, seconds(value))


def into_full_table(bench: Bench, full: System, stored: int) -> Iterator[Figure]:
    rows, branches = bench.size(5_000), iter(range(100, 200))
    with bench.system() as empty:

        def one_round() -> dict[str, float]:
            path = branch_report(bench, rows, next(branches))
            empty.sql("TRUNCATE bi_movimento")
            return {"empty": _send(empty, path)["tempoMs"] / 1000, "full": _send(full, path)["tempoMs"] / 1000}

        times = bench.medians(one_round)
    yield at_most(f"{rows:,} rows into a table of {stored:,}, an empty one", times["full"], times["empty"], 1.5)


def branch_report(bench: Bench, rows: int, branch: int) -> Path:
    path = bench.folder / f"Relatório 18 {rows} {branch}.xlsx"
    sales.write(path, [[branch, *row[1:]] for row in sales.sales(rows, branch, days=30)])
    return path


def _duel(
    bench: Bench, files: tuple[Path, Path], *peers: str, prepare: Callable[[System], object] | None = None
) -> dict[str, float]:
    """The service, then each peer, with the same steps between the two files; they must store the same rows."""

    def one_round() -> dict[str, float]:
        times = {}
        with bench.system() as system:
            worker = psutil.Process(system.workers[0].process.pid)
            families = {"child": worker, "postgres": psutil.Process(bench.services.postgres.process.pid)}
            fill = ""
            if prepare:
                prepare(system)
                system.sql("VACUUM ANALYZE")
                system.sql(f"CREATE TABLE before AS SELECT {_STORED} FROM bi_movimento ORDER BY id")
                fill = f"INSERT INTO peer.bi_movimento ({_STORED}) TABLE before"
            for stage, path in zip(("first", "reload"), files, strict=True):
                content = {path.name: path.read_bytes()}
                system.sql("CHECKPOINT")
                before, start = list(map(_cpu, families.values())), time.perf_counter()
                times[stage] = _send(system, content)["tempoMs"] / 1000
                times[f"{stage} seen"] = time.perf_counter() - start
                for (who, parent), spent in zip(families.items(), before, strict=True):
                    times[f"{stage} {who}"] = _cpu(parent) - spent
                system.sql("VACUUM ANALYZE bi_movimento")
            times["peak"] = max(map(_peak_mb, worker.children()))
            for peer in peers:
                times |= _peer(system, peer, files, fill)
        return times

    return bench.medians(one_round)


def _peer(system: System, peer: str, files: tuple[Path, Path], fill: str) -> dict[str, float]:
    start = time.perf_counter()
    command = [sys.executable, _PEERS, peer, system.database_url, *files, fill]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    process = time.perf_counter() - start - result["housekeeping_s"]
    ours, theirs = (f"SELECT {_SHARED_COLUMNS} FROM {schema}.bi_movimento" for schema in ("public", "peer"))
    [(rows, total, different)] = system.sql(
        f"SELECT count(*), sum(valor_total), (SELECT count(*) FROM ({ours} EXCEPT {theirs}) d) FROM bi_movimento"
    )
    if (rows, total, different) != (result["rows"], Decimal(result["valor_total"]), 0):
        raise AssertionError(
            f"the service stored {rows} rows for {total}, {different} of them unlike {peer}'s {result}"
        )
    figures = {"first": result["first_s"], "reload": result["reload_s"], "peak": result["peak_mb"], "process": process}
    return {f"{peer} {name}": value for name, value in figures.items()}


def _alone(bench: Bench, tipo: TipoArquivo, path: Path) -> dict[str, float]:
    with bench.system() as system:
        item = _send(system, path)
    columns = sum(bool(field.headers) for field in PROFILES[tipo].layouts[0].fields)
    return {"load": item["tempoMs"] / 1000, "cells": item["registrosProcessados"] * columns}


def _send(system: System, files: Path | dict[str, bytes]) -> dict:
    items = system.load(files)
    if failed := [item for item in items if item["status"] != "SUCESSO"]:
        raise AssertionError(failed[0])
    return items[0]


def _time(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _cpu(parent: psutil.Process) -> float:
    """The seconds that its children, living or ended, have used."""
    spent = sum(parent.cpu_times()[2:4])
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            spent += sum(child.cpu_times()[:2])
    return spent


def _peak_mb(process: psutil.Process) -> float:
    """Linux's high-water mark of resident memory, which is what the peers report."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) / 1024
