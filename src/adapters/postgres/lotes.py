"""Lotes, and the ways into the queue.

Locks are taken in one order: checksums, then rows, and last the order of receipt.
"""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import UUID

from psycopg import Connection

from adapters.postgres.database import Database
from adapters.postgres.vault import columns_of, copy_rows, lock_checksums
from application.content import Content
from application.ports.archive import Location
from domain.lote import Fate, Known, Lote
from domain.processamento import RETRY, Status, Transition
from domain.tipo import TipoArquivo

# With each, the newest successful upload that has since written over part of its scope, or had outranked it there.
_KNOWN = """
    SELECT checksum_sha256, id, tipo_arquivo, status, (
        SELECT newer.processamento_id
        FROM xls_execucao run
        JOIN xls_escopo own ON own.execucao_id = run.id
        JOIN xls_escopo other ON other.fonte = own.fonte AND other.grupo = own.grupo AND other.aplicado
            AND (other.dia = own.dia OR other.dia IS NULL AND own.dia IS NULL)
            AND (other.inteiro OR own.inteiro
                OR string_to_array(other.itens, chr(10)) && string_to_array(own.itens, chr(10)))
        JOIN xls_execucao newer ON newer.id = other.execucao_id AND newer.vigente
            AND (newer.id > run.id OR newer.ordem > run.ordem AND NOT own.aplicado)
        JOIN xls_processamento q ON q.id = newer.processamento_id AND q.status = 'SUCESSO'
        WHERE run.processamento_id = p.id AND run.vigente
        ORDER BY newer.ordem DESC LIMIT 1)
    FROM xls_processamento p WHERE checksum_sha256 = ANY(%s)"""

RESULT = """iniciado_em, concluido_em, tempo_ms, periodo_inicial, periodo_final, registros_processados,
    linhas_efetivas, linhas_removidas, linhas_ignoradas, avisos, tabelas"""
"""The columns of `xls_processamento` that describe a run."""

_REQUEUE = f"""
    WITH moved AS (
        UPDATE xls_processamento SET
            status = %(target)s, conjunto_id = coalesce(%(lote)s, conjunto_id), enfileirado_em = now(),
            autor = %(autor)s, justificativa = %(justificativa)s, remover = %(remover)s,
            (posse, posse_ate, tentativas) = (DEFAULT, DEFAULT, DEFAULT),
            (iniciado_em, concluido_em, desfeito_em, tempo_ms) = (DEFAULT, DEFAULT, DEFAULT, DEFAULT),
            (registros_processados, linhas_efetivas, linhas_removidas) = (DEFAULT, DEFAULT, DEFAULT),
            (linhas_ignoradas, avisos, tabelas) = (DEFAULT, DEFAULT, DEFAULT),
            (erro_codigo, erro_mensagem) = (DEFAULT, DEFAULT),
            log_arquivo = log_arquivo || to_char(now(), 'DD/MM/YYYY HH24:MI:SS') || E' De volta à fila.\\n'
        WHERE id = ANY(%(ids)s) AND status = ANY(%(sources)s)
        RETURNING id, ordem, conjunto_id
    ), kept AS (
        UPDATE xls_execucao run SET
            resultado = to_jsonb(ended),
            diagnostico = (SELECT to_jsonb(d) FROM xls_diagnostico d WHERE d.processamento_id = ended.id)
        FROM (SELECT id, {RESULT} FROM xls_processamento JOIN moved USING (id) WHERE status = 'SUCESSO') ended
        WHERE run.processamento_id = ended.id AND run.vigente
    ), forgotten AS (
        DELETE FROM xls_diagnostico WHERE processamento_id IN (SELECT id FROM moved)
    ), reopened AS (
        UPDATE xls_conjunto_lote SET notificado_em = NULL
        WHERE conjunto_id IN (SELECT conjunto_id FROM moved) AND notificado_em IS NOT NULL
    )
    SELECT id FROM moved ORDER BY ordem"""

_PLACE = """
    WITH turn AS MATERIALIZED (SELECT nextval('xls_ordem') AS ordem_lote),
        places AS MATERIALIZED (SELECT id, ordem_lote, nextval('xls_ordem') AS ordem FROM turn, unnest(%s::bigint[]) id)
    UPDATE xls_processamento p SET ordem = places.ordem, ordem_lote = places.ordem_lote
    FROM places WHERE p.id = places.id"""


def requeue(
    connection: Connection,
    ids: Sequence[int],
    transition: Transition,
    *,
    autor: str,
    justificativa: str | None = None,
    remover: bool | None = None,
    as_newest: bool = False,
    lote: UUID | None = None,
) -> list[int]:
    """The one way from an ended state back to `PENDENTE`, in the caller's transaction. Returns the ids that moved.

    `lote` is the one that queues them, if not the one that last did. With `as_newest` no lote is accepted until the
    transaction ends, so the caller should commit soon.
    """
    values = {
        "ids": list(ids),
        "sources": [status.value for status in transition.sources],
        "target": transition.target.value,
        "lote": lote,
        "autor": autor,
        "justificativa": justificativa,
        "remover": remover,
    }
    # A new `ordem` changes a key, which takes the stronger lock.
    connection.execute(
        f"""SELECT FROM xls_processamento WHERE id = ANY(%(ids)s) AND status = ANY(%(sources)s)
        ORDER BY id FOR {"UPDATE" if as_newest else "NO KEY UPDATE"}""",
        values,
    )
    moved = [id for (id,) in connection.execute(_REQUEUE, values)]
    if as_newest:
        _place_last(connection, moved)
    return moved


def _place_last(connection: Connection, ids: list[int]) -> None:
    """Under a lock that is held until the commit, so that the order of receipt is the order of commits."""
    if ids:
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('xls_ordem'))")
        # A process that freezes with the lock must not stop all the others.
        connection.execute("SET LOCAL idle_in_transaction_session_timeout = '5s'")
        connection.execute(_PLACE, [ids])


def _known(connection: Connection, checksums: Collection[str]) -> dict[str, Known]:
    rows = connection.execute(_KNOWN, [list(checksums)])
    return {checksum: Known(id, TipoArquivo(tipo), Status(status), by) for checksum, id, tipo, status, by in rows}


class PostgresLotes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_id(self) -> UUID:
        with self._database.connection() as connection:
            [(id,)] = connection.execute("SELECT uuidv7()::text")
        return UUID(id)

    def known(self, checksums: Collection[str]) -> dict[str, Known]:
        with self._database.connection() as connection:
            return _known(connection, checksums)

    @contextmanager
    def reception(self, checksums: Collection[str]) -> Iterator[_Reception]:
        with self._database.transaction() as connection:
            # Long enough for Garage to take the largest lote; after it, a frozen process lets go of its checksums.
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = '2min'")
            lock_checksums(connection, checksums)
            yield _Reception(connection, list(checksums))

    def requeue(self, which: int | UUID | None, transition: Transition, autor: str) -> int | None:
        key: object
        match which:
            case int():
                query, key = "SELECT id FROM xls_processamento WHERE id = %s", which
            case UUID():
                query, key = "SELECT processamento_id FROM xls_item_lote WHERE conjunto_id = %s", which
            case None:
                query = "SELECT id FROM xls_processamento WHERE status = ANY(%s)"
                key = [status.value for status in transition.sources]
        with self._database.transaction() as connection:
            ids = [id for (id,) in connection.execute(query, [key])]
            if not ids and which is not None:
                return None
            return len(requeue(connection, ids, transition, autor=autor, lote=which if type(which) is UUID else None))


class _Reception:
    def __init__(self, connection: Connection, checksums: list[str]) -> None:
        self._connection = connection
        self._checksums = checksums

    def known(self) -> dict[str, Known]:
        """One that is in `ERRO` stays so until the commit."""
        self._connection.execute(
            """SELECT FROM xls_processamento WHERE checksum_sha256 = ANY(%s) AND status = %s
            ORDER BY id FOR NO KEY UPDATE""",
            [self._checksums, Status.ERRO.value],
        )
        return _known(self._connection, self._checksums)

    def insert(self, lote: Lote, contents: Mapping[str, Content], *, with_bytes: bool) -> None:
        self._connection.execute(
            "INSERT INTO xls_conjunto_lote (conjunto_id, total, duplicados) VALUES (%s, %s, %s)",
            [lote.id, len(lote.items), len(lote.having(Fate.DUPLICATE))],
        )
        copy_rows(
            self._connection,
            """xls_processamento (checksum_sha256, nome_arquivo, tipo_arquivo, raia, conjunto_id,
                objeto_tamanho_bytes, arquivo_bytes)""",
            (
                [
                    *(text.encode() for text in (content.checksum, item.planilha.name, item.tipo, item.lane)),
                    lote.id.bytes,
                    struct.pack("!q", content.size),
                    content if with_bytes else None,
                ]
                for item in lote.having(Fate.NEW)
                for content in [contents[item.planilha.checksum]]
            ),
        )

    def enqueue(self, lote: Lote, objects: Mapping[str, Location], autor: str) -> dict[str, int]:
        execute = self._connection.execute
        query = "SELECT checksum_sha256, id FROM xls_processamento WHERE checksum_sha256 = ANY(%s)"
        ids: dict[str, int] = dict(execute(query, [self._checksums]).fetchall())
        execute(
            """INSERT INTO xls_item_lote (conjunto_id, processamento_id, nome_arquivo, duplicado, posicao)
            SELECT %s, * FROM unnest(%s::bigint[], %s::text[], %s::boolean[]) WITH ORDINALITY""",
            [
                lote.id,
                [ids[item.planilha.checksum] for item in lote.items],
                [item.planilha.name for item in lote.items],
                [item.duplicado for item in lote.items],
            ],
        )
        execute(
            """WITH settled AS (DELETE FROM xls_objeto_anunciado WHERE conjunto_id = %s)
            UPDATE xls_processamento SET objeto_bucket = bucket, objeto_chave = key
            FROM unnest(%s::text[], %s::text[], %s::text[]) AS stored(checksum, bucket, key)
            WHERE checksum_sha256 = checksum""",
            [lote.id, *columns_of(objects)],
        )
        for item in lote.having(Fate.RESENT):
            if requeue(self._connection, [id := ids[item.planilha.checksum]], RETRY, autor=autor, lote=lote.id):
                execute(
                    "UPDATE xls_processamento SET nome_arquivo = %s, tipo_arquivo = %s, raia = %s WHERE id = %s",
                    [item.planilha.name, item.tipo.value, item.lane, id],
                )
        _place_last(self._connection, [ids[item.planilha.checksum] for item in lote.having(Fate.NEW)])
        return ids
