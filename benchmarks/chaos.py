"""Uploads under random faults, then the same uploads with none, and the two results compared.

    uv run python -m benchmarks.chaos [--uploads 1000] [--faults 120] [--seed 1]

The seed fixes the workbooks and the dice. What a fault happens to hit depends on timing too.
"""

import io
import itertools
import json
import random
import shutil
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path

import click
import httpx

from benchmarks.chaos_faults import loading, menu
from benchmarks.chaos_uploads import upload
from domain.attempts import ATTEMPTS
from domain.layouts import TABLES
from entrypoints.local.services import running
from tests.support.bot_api import bot_api
from tests.support.services import SharedServices
from tests.support.system import Client, System
from tests.support.waiting import eventually

CLIENTS = 8
WORKERS = 3
IDS_AND_TIMES = ["id", "audit_id", "atualizado_em"] + [
    f"{prefix}{name}_id" for prefix in ("", "alterado_por_") for name in ("processamento", "execucao")
]


@contextmanager
def started(services, folder, workers, **variables):
    folder.mkdir()
    variables["PROCESSAMENTO_CONCORRENCIA"] = "2"
    with (
        services.database() as url,
        services.environment(url) as env,
        System(env | variables, folder, workers=workers) as system,
    ):
        yield system
        with redirect_stdout(io.StringIO()):  # It prints its logs, for the sake of a test that fails.
            system.close()


def send_all(apis, token, uploads, numbers, turns, chance):
    """One client. It sends each upload until it gets a 202, and returns the replies."""
    receipts = []
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(api.url, token)) for api in apis]
        for number in numbers:
            turns.acquire()
            for _ in range(2 if chance.random() < 0.05 else 1):
                receipts.append(eventually(lambda n=number: _send(chance.choice(clients), uploads[n]), 600, 0.3))
    return receipts


def _send(client, files):
    with suppress(httpx.TransportError):
        response = client.upload(files)
        assert response.status_code in (202, 503), response.text
        return response.status_code == 202 and response.json()
    return None


def strike(system, faults, count, before_each, chance):
    """Aims each fault at a load under way. They overlap, but a process has one at a time. Returns their counts."""
    busy, struck, pending = set(), Counter(), []
    with ThreadPoolExecutor(count) as threads:
        while struck.total() < count:
            [(name, _, fault, candidates)] = chance.choices(faults, [weight for _, weight, *_ in faults])
            targets = [chance.choice(group) for group in candidates]
            if not busy.isdisjoint(targets):
                time.sleep(0.2)
                continue
            before_each()
            found = loading(system, set(system.workers) - busy)
            if found and targets[0] in system.workers:
                targets[0], _ = found
            busy.update(targets)
            pending.append(threads.submit(fault, *targets, random.Random(chance.random())))
            pending[-1].add_done_callback(lambda _, healed=targets: busy.difference_update(healed))
            struck[name] += 1
            time.sleep(chance.uniform(0.3, 2))
    for done in pending:
        done.result()
    return struck


def under_faults(system, services, uploads, count, seed):
    """Returns each client's receipts, and the faults. Each fault comes with a burst of uploads, to have work to hit."""
    apis, turns = [system.api, system.add_api()], threading.Semaphore(0)
    burst = -(-len(uploads) // count)
    with ThreadPoolExecutor(CLIENTS) as threads:
        clients = [
            threads.submit(
                send_all, apis, system.token, uploads, range(n, len(uploads), CLIENTS), turns, random.Random(seed + n)
            )
            for n in range(CLIENTS)
        ]
        try:
            faults = menu(system, services, apis)
            struck = strike(system, faults, count, lambda: turns.release(burst), random.Random(seed))
        finally:
            turns.release(len(uploads))
    return [client.result() for client in clients], struck


def settle(system):
    """Waits for as long as the backlog shrinks."""
    backlog = """SELECT (SELECT count(*) FROM xls_processamento WHERE status IN ('PENDENTE', 'PROCESSANDO'))
        + (SELECT count(*) FROM xls_notificacao)"""
    with suppress(AssertionError):
        while (left := system.sql(backlog)) != [(0,)]:
            eventually(lambda: system.sql(backlog) < left, within=90, every=0.5)


def snapshot(system, left_out):
    """All that must not depend on faults. Ids do, so a row names the workbook that wrote it."""
    outcomes = system.sql(
        "SELECT nome_arquivo, status, erro_codigo, tabelas::text FROM xls_processamento WHERE nome_arquivo <> ALL (%s)",
        [left_out],
    )
    result = {"outcomes": Counter(outcomes)}
    for table in (*TABLES, *(f"{name}_audit" for name in TABLES)):
        result[table] = Counter(
            system.sql(
                f"SELECT (to_jsonb(t) - %s::text[])::text, nome_arquivo "
                f"FROM {table} t LEFT JOIN xls_processamento p ON p.id = t.processamento_id",
                [IDS_AND_TIMES],
            )
        )
    return result


def violations(system, receipts, chat):
    """For each promise, how many times it was broken."""

    def count(query):
        return system.sql(f"SELECT count(*) FROM ({query}) found")[0][0]

    stored = {row[0]: row[1:] for row in system.sql("SELECT id, nome_arquivo, ordem FROM xls_processamento")}
    items = [[item for receipt in client for item in receipt["itens"][:1]] for client in receipts]
    told = {text.split()[-1] for text in chat.texts}
    lotes = system.sql("SELECT conjunto_id::text, notificado_em FROM xls_conjunto_lote")
    return {
        "lost": sum(
            stored.get(item["id"], [None])[0] != item["nomeArquivo"]
            for receipt in itertools.chain(*receipts)
            for item in receipt["itens"]
        ),
        "sound but refused": count(
            "SELECT FROM xls_processamento WHERE erro_codigo NOT IN ('falha_interna', 'celulas_invalidas')"
        ),
        "not ended": count("SELECT FROM xls_processamento WHERE status IN ('PENDENTE', 'PROCESSANDO')"),
        "applied twice": count("SELECT FROM xls_execucao GROUP BY processamento_id HAVING count(*) > 1"),
        "queued out of order": sum(
            places != sorted(places)
            for places in ([stored[item["id"]][1] for item in client if item["id"] in stored] for client in items)
        ),
        "applied out of order": count(
            "SELECT FROM (SELECT e.ordem < lag(e.ordem) OVER (PARTITION BY raia ORDER BY e.id) AS early "
            "FROM xls_execucao e JOIN xls_processamento p ON p.id = e.processamento_id) runs WHERE early"
        ),
        "given up early": count(
            "SELECT FROM xls_processamento WHERE erro_codigo = 'falha_interna' "
            f"AND regexp_count(log_arquivo, 'volta à fila\\.') < {ATTEMPTS - 1}"
        ),
        "not notified": sum(lote not in told or when is None for lote, when in lotes),
        "unexpected errors logged": sum("exc_info" in line for line in log_lines(system)),
    }


def log_lines(system):
    return [json.loads(line) for line in system.logs().splitlines() if line.startswith("{")]


def replay(system, uploads, names):
    """The same lotes in the same order of receipt, with no fault."""
    for number, lote in itertools.groupby(names, lambda name: int(Path(name).stem.split()[-1])):
        system.upload({name: uploads[number][name] for name in lote}).raise_for_status()
    settle(system)


@click.command(help=__doc__)
@click.option("--uploads", "size", default=1000)
@click.option("--faults", default=120)
@click.option("--seed", default=1)
def main(size, faults, seed):
    uploads = [upload(seed, number) for number in range(size)]
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    click.echo(f"Logs are in {folder} while it runs, and stay there if it fails.")
    with running(folder / "services") as local, bot_api() as chat:
        services = SharedServices(local)
        with started(services, folder / "faults", WORKERS, **chat.variables) as system:
            began = time.monotonic()
            receipts, struck = under_faults(system, services, uploads, faults, seed)
            settle(system)
            broken = violations(system, receipts, chat)
            workbooks = system.sql("SELECT nome_arquivo, status, erro_codigo FROM xls_processamento ORDER BY ordem")
            # Three faults may hit one workbook, which then rightly ends with no effect.
            given_up = [name for name, _, codigo in workbooks if codigo == "falha_interna"]
            faulty = snapshot(system, given_up)
            causes = Counter(line["cause"] for line in log_lines(system) if line["message"] == "job interrupted")
            show(f"Faults, over {time.monotonic() - began:.0f} s", struck)
            show("Jobs interrupted", causes)
            show("Workbooks", Counter(f"{status} {codigo or ''}" for _, status, codigo in workbooks))
            show("Telegram", {"lotes": len({text.split()[-1] for text in chat.texts}), "messages": len(chat.texts)})
        with started(services, folder / "replay", workers=1) as system:
            replay(system, uploads, [name for name, *_ in workbooks if name not in given_up])
            calm = snapshot(system, given_up)
    show("Compared with the replay", {name: rows.total() for name, rows in calm.items() if rows})
    broken["differences from the replay"] = sum(((faulty[n] - calm[n]) + (calm[n] - faulty[n])).total() for n in calm)
    show("Broken promises", broken)
    if any(broken.values()):
        raise click.ClickException("FAILED")
    shutil.rmtree(folder)
    click.echo("PASSED")


def show(title, counts):
    click.echo(f"{title}: {sum(counts.values())}" if isinstance(counts, Counter) else title)
    for name, number in sorted(counts.items()):
        click.echo(f"  {number:>7}  {name}")


if __name__ == "__main__":
    main()
