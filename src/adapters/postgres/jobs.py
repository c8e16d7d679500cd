"""The queue: claims by lane, their leases, and their outcomes.

A worker sends only single statements in autocommit, so one that is paused holds no lock.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import msgspec
from psycopg import Connection
from psycopg.abc import Params
from psycopg.errors import UniqueViolation
from psycopg.rows import dict_row

from adapters.postgres.database import Database
from application.ports.jobs import Failures, Lapse
from application.queries.operation import DURATION_BUCKETS
from domain.attempts import LEASE, Setback
from domain.errors import ClaimLost
from domain.job import Claim, Outcome
from domain.layouts import PROFILES
from domain.processamento import CLAIM, FINISH, RECOVER, Transition

_LANES = sorted({profile.lane for profile in PROFILES.values()})
_NOW = "to_char(clock_timestamp() AT TIME ZONE 'America/Sao_Paulo', 'DD/MM/YYYY HH24:MI:SS ')"
_CLAIM_COLUMNS = """id AS processamento_id, posse AS token, conjunto_id AS lote, tipo_arquivo AS tipo,
    ordem, ordem_lote, enfileirado_em, autor, justificativa, remover"""
# A lease that a crash forgets is merely lost, so it need not wait for the disk.
_NO_FLUSH = "set_config('synchronous_commit', 'off', true)"
_NUL = re.compile(r"(\\\\)|\\u0000")


def _guard(transition: Transition) -> str:
    sources = ", ".join(f"'{status}'" for status in transition.sources)
    return f"status IN ({sources})"


_CLAIM = f"""
    UPDATE xls_processamento SET
        status = '{CLAIM.target}', posse = gen_random_uuid(), posse_ate = now() + interval '{LEASE} s',
        iniciado_em = now(), adiado_ate = NULL,
        log_arquivo = log_arquivo
            || CASE WHEN esperas = 0 THEN {_NOW} || 'Tentativa ' || tentativas + 1 || E' iniciada.\\n' ELSE '' END
    WHERE id = (
        SELECT id FROM xls_processamento
        WHERE id = ANY (ARRAY(
                SELECT (SELECT id FROM xls_processamento WHERE raia = lane AND {_guard(CLAIM)} ORDER BY ordem LIMIT 1)
                FROM unnest(%s::text[]) lane
                WHERE NOT EXISTS (SELECT FROM xls_processamento WHERE raia = lane AND status = '{CLAIM.target}')))
            AND {_guard(CLAIM)} AND coalesce(adiado_ate <= now(), true)
        ORDER BY ordem LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING {_CLAIM_COLUMNS}, {_NO_FLUSH}"""

# A row that is locked is being committed, or its child is paused: neither may hold up the other leases.
_RENEW = f"""
    WITH renewed AS (
        UPDATE xls_processamento SET posse_ate = now() + interval '{LEASE} s'
        WHERE id IN (
            SELECT id FROM xls_processamento WHERE id = ANY (%(ids)s) AND posse = ANY (%(tokens)s)
            FOR NO KEY UPDATE SKIP LOCKED))
    SELECT posse, {_NO_FLUSH} FROM xls_processamento WHERE id = ANY (%(ids)s) AND posse = ANY (%(tokens)s)"""

_LAPSED = f"""
    SELECT {_CLAIM_COLUMNS}, extract(epoch FROM now() - posse_ate)::float + {LEASE} AS silent_for,
        pg_postmaster_start_time() > posse_ate - interval '{LEASE} s' AS server_restarted
    FROM xls_processamento WHERE {_guard(RECOVER)} AND posse_ate < now()"""

# A long outage leaves one pair of lines in the log, not one for each try.
_RELEASE = f"""
    UPDATE xls_processamento SET
        status = '{RECOVER.target}', posse = NULL, posse_ate = NULL,
        adiado_ate = now() + make_interval(secs => %(delay)s),
        tentativas = tentativas + %(attempt)s::int, esperas = CASE WHEN %(outage)s THEN esperas + 1 ELSE 0 END,
        log_arquivo = log_arquivo || CASE WHEN %(outage)s AND esperas > 0 THEN '' ELSE {_NOW} || %(note)s || E'\\n' END
    WHERE id = %(id)s AND posse = %(token)s AND {_guard(RECOVER)}"""

_FINISH = f"""
    WITH ended AS (
        UPDATE xls_processamento SET
            status = %(status)s, posse = NULL, posse_ate = NULL, esperas = 0,
            concluido_em = clock_timestamp(), tempo_ms = extract(epoch FROM clock_timestamp() - iniciado_em) * 1000,
            periodo_inicial = %(periodo_inicial)s, periodo_final = %(periodo_final)s,
            registros_processados = %(registros_processados)s, linhas_efetivas = %(linhas_efetivas)s,
            linhas_removidas = %(linhas_removidas)s, linhas_ignoradas = %(linhas_ignoradas)s, avisos = %(avisos)s,
            tabelas = %(tabelas)s::jsonb, erro_codigo = %(erro_codigo)s, erro_mensagem = %(erro_mensagem)s,
            log_arquivo = log_arquivo || %(log)s || {_NOW} || %(verdict)s || E'\\n'
        WHERE id = %(id)s AND posse = %(token)s AND status = ANY (%(sources)s)
        RETURNING id, tipo_arquivo, status, tempo_ms
    ), diagnosed AS (
        INSERT INTO xls_diagnostico (processamento_id, total, problemas, cabecalhos)
        SELECT id, %(total_problemas)s, %(problemas)s::jsonb, %(cabecalhos)s::jsonb FROM ended
        ON CONFLICT (processamento_id) DO UPDATE
            SET total = excluded.total, problemas = excluded.problemas, cabecalhos = excluded.cabecalhos
    ), timed AS (
        INSERT INTO xls_duracao AS d (tipo_arquivo, status, ate_segundos, total, soma_ms)
        SELECT tipo_arquivo, status, (SELECT min(s) FROM unnest(%(buckets)s::float[]) s WHERE tempo_ms <= s * 1000),
            1, tempo_ms
        FROM ended
        ON CONFLICT (tipo_arquivo, status, ate_segundos) DO UPDATE
            SET total = d.total + 1, soma_ms = d.soma_ms + excluded.soma_ms
    )
    SELECT (SELECT count(pg_notify('xls_lote', conjunto_id::text)) FROM xls_item_lote WHERE processamento_id = id)
    FROM ended"""


def hold(connection: Connection, claim: Claim) -> None:
    """First in a load's transaction: marks the session as the claim's, so that recovery can end it.

    Raises `ClaimLost`. The mark comes before the check, so a session is either refused here or found later.
    """
    connection.execute("SELECT set_config('application_name', %s, true)", [_mark(claim)])
    if not connection.execute(
        "SELECT true FROM xls_processamento WHERE id = %s AND posse = %s", [claim.processamento_id, claim.token]
    ).fetchone():
        raise ClaimLost


def finish(connection: Connection, claim: Claim, outcome: Outcome) -> None:
    """Last in a load's transaction: stores the outcome, and announces it on `xls_lote`. Raises `ClaimLost`."""
    values = msgspec.structs.asdict(outcome) | {
        "id": claim.processamento_id,
        "token": claim.token,
        "status": outcome.status.value,
        "sources": [status.value for status in FINISH[outcome.status].sources],
        "linhas_efetivas": outcome.linhas_efetivas,
        "linhas_removidas": outcome.linhas_removidas,
        "tabelas": _json(outcome.tabelas),
        "problemas": _json(outcome.problemas),
        "cabecalhos": _json(outcome.cabecalhos),
        "log": "".join(f"  {line}\n" for line in outcome.log),
        "verdict": f"Concluído: {outcome.status}. {outcome.erro_mensagem or ''}".rstrip(),
        "buckets": DURATION_BUCKETS,
    }
    if connection.execute(_FINISH, values).fetchone() is None:
        raise ClaimLost


class PostgresJobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self) -> Claim | None:
        # The index that allows one job per lane has the last word between two workers.
        with suppress(UniqueViolation):
            for row in self._rows(_CLAIM, [_LANES]):
                return msgspec.convert(row, Claim)
        return None

    def renew(self, claims: Collection[Claim]) -> set[UUID]:
        held = {"ids": [claim.processamento_id for claim in claims], "tokens": [claim.token for claim in claims]}
        return {row["posse"] for row in self._rows(_RENEW, held)}

    def lapsed(self) -> list[Lapse]:
        return [msgspec.convert(row | {"claim": row}, Lapse) for row in self._rows(_LAPSED)]

    def failures(self, claim: Claim) -> Failures:
        query = "SELECT tentativas, esperas FROM xls_processamento WHERE id = %s"
        rows = self._rows(query, [claim.processamento_id])
        return Failures(*rows[0].values()) if rows else Failures()

    def release(self, claim: Claim, setback: Setback, delay: float = 0) -> None:
        values = {
            "id": claim.processamento_id,
            "token": claim.token,
            "delay": delay,
            "attempt": setback.is_attempt,
            "outage": setback is Setback.OUTAGE,
            "note": setback.note,
        }
        with self._revoking(claim) as connection:
            connection.execute(_RELEASE, values)

    def abandon(self, claim: Claim, outcome: Outcome) -> None:
        with self._revoking(claim) as connection, suppress(ClaimLost):
            finish(connection, claim, outcome)

    @contextmanager
    def _revoking(self, claim: Claim) -> Iterator[Connection]:
        """Ends the claim's session before, as it may have the row locked; and after, as it may have just begun."""
        end_session = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
        with self._database.connection() as connection:
            connection.execute(end_session, [_mark(claim)])
            yield connection
            connection.execute(end_session, [_mark(claim)])

    def _rows(self, query: str, values: Params | None = None) -> list[dict[str, Any]]:
        with self._database.connection() as connection:
            return connection.cursor(row_factory=dict_row).execute(query, values).fetchall()


def _mark(claim: Claim) -> str:
    return f"bi-comercial {claim.token}"


def _json(value: object) -> str:
    # A problem quotes the workbook, and jsonb refuses NUL.
    return _NUL.sub(r"\1", msgspec.json.encode(value).decode())
