"""The record of runs, and of what each spoke for."""

from collections.abc import Collection, Sequence

from psycopg import Connection
from psycopg.sql import quote

from adapters.postgres.warehouse.relations import array
from domain.changes.rank import Hold, Run
from domain.tipo import TipoArquivo


def lock_lane(connection: Connection, lane: str) -> None:
    """Claims keep loads apart; this also keeps out an undo, and a load whose claim has lapsed."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('xls_raia'), hashtext(%s))", [lane])


def runs(connection: Connection, condition: str) -> list[Run]:
    """Those that are not undone, oldest first."""
    rows = connection.execute(
        "SELECT id, processamento_id, tipo_arquivo, ordem, ordem_lote, vigente FROM xls_execucao "
        f"WHERE desfeita_em IS NULL AND {condition} ORDER BY id"
    )
    return [Run(id_, upload, TipoArquivo(tipo), *rank) for id_, upload, tipo, *rank in rows]


def later_than(run: Run) -> str:
    """Whether a row of `xls_execucao` is of a later upload of the same tipo."""
    return f"vigente AND tipo_arquivo = {quote(run.tipo.value)} AND ordem > {run.ordem}"


def holds(connection: Connection, condition: str) -> list[Hold]:
    rows = connection.execute(
        "SELECT execucao_id, fonte, grupo, coalesce(dia::text, ''), inteiro, itens, ultimo, aplicado "
        f"FROM xls_escopo WHERE {condition}"
    ).fetchall()
    ids = array({str(row[0]) for row in rows}, "bigint")
    by_id = {run.id: run for run in runs(connection, f"id = ANY({ids})")} if rows else {}
    return [
        Hold(by_id[run], source, (group, date), whole, frozenset(items.split("\n") if items else ()), last_day, applied)
        for run, source, group, date, whole, items, last_day, applied in rows
    ]


def holds_on(
    connection: Connection, sources: Collection[str], dates: Collection[str], groups: Collection[str] = ()
) -> list[Hold]:
    where = f"grupo = ANY({array(groups)})" if groups else "true"
    when = "dia IS NULL" if "" in dates else f"dia = ANY({array(dates, 'date')})"
    return holds(connection, f"fonte = ANY({array(sources)}) AND {when} AND {where}")


def record(connection: Connection, run: Run, autor: str, scope: Sequence[Hold]) -> None:
    connection.execute("UPDATE xls_execucao SET vigente = false WHERE processamento_id = %s", [run.processamento_id])
    connection.execute(
        "INSERT INTO xls_execucao (id, processamento_id, tipo_arquivo, ordem, ordem_lote, autor) "
        "VALUES (%s, %s, %s, %s, %s, %s)",
        [run.id, run.processamento_id, run.tipo.value, run.ordem, run.ordem_lote, autor],
    )
    columns = "execucao_id, fonte, grupo, dia, inteiro, itens, ultimo, aplicado"
    with connection.cursor().copy(f"COPY xls_escopo ({columns}) FROM STDIN") as copy:
        for hold in scope:
            group, date = hold.part
            items = "\n".join(hold.items)
            copy.write_row((run.id, hold.source, group, date or None, hold.whole, items, hold.last_day, hold.applied))


def record_outranked(connection: Connection, processamento_id: int, by: Collection[Run]) -> None:
    connection.execute("DELETE FROM xls_preterido WHERE processamento_id = %s", [processamento_id])
    if by:
        connection.execute(
            "INSERT INTO xls_preterido (processamento_id, execucao_id) SELECT %s, unnest(%s::bigint[])",
            [processamento_id, [run.id for run in by]],
        )
