"""Lotes, and the way into the queue."""

from collections.abc import Sequence
from uuid import UUID

from psycopg import Connection

from domain.processamento import Transition


def _take_turn(connection: Connection) -> int:
    """Draws a lote's place in the order of receipt. Nobody else draws until this transaction ends."""
    # A process that freezes with the lock must not stop all the others.
    connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('xls_ordem'))")
    [(turn,)] = connection.execute("SELECT nextval('xls_ordem')")
    return int(turn)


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

    `lote` is the one that queues them, if not the one that last did; it will be notified again. With `as_newest`
    the lock on the order of receipt is taken, so the caller should have locked no processamento and commit soon.
    """
    turn = _take_turn(connection) if as_newest else None
    moved = connection.execute(
        """
        WITH chosen AS (
            SELECT id FROM xls_processamento WHERE id = ANY(%(ids)s) AND status = ANY(%(sources)s)
            ORDER BY ordem FOR NO KEY UPDATE
        ), placed AS (
            SELECT id, CASE WHEN %(turn)s::bigint IS NOT NULL THEN nextval('xls_ordem') END AS ordem FROM chosen
        ), moved AS (
            UPDATE xls_processamento p SET
                status = %(target)s, conjunto_id = coalesce(%(lote)s, conjunto_id),
                ordem = coalesce(placed.ordem, p.ordem), ordem_lote = coalesce(%(turn)s, ordem_lote),
                enfileirado_em = now(), autor = %(autor)s, justificativa = %(justificativa)s, remover = %(remover)s,
                (posse, posse_ate, tentativas) = (DEFAULT, DEFAULT, DEFAULT),
                (iniciado_em, concluido_em, desfeito_em, tempo_ms) = (DEFAULT, DEFAULT, DEFAULT, DEFAULT),
                (registros_processados, linhas_efetivas, linhas_removidas) = (DEFAULT, DEFAULT, DEFAULT),
                (linhas_ignoradas, avisos, tabelas) = (DEFAULT, DEFAULT, DEFAULT),
                (erro_codigo, erro_mensagem) = (DEFAULT, DEFAULT)
            FROM placed WHERE p.id = placed.id AND status = ANY(%(sources)s)
            RETURNING p.id
        ), forgotten AS (
            DELETE FROM xls_diagnostico WHERE processamento_id IN (SELECT id FROM moved)
        )
        SELECT id FROM moved ORDER BY id
        """,
        {
            "ids": list(ids),
            "sources": [status.value for status in transition.sources],
            "target": transition.target.value,
            "turn": turn,
            "lote": lote,
            "autor": autor,
            "justificativa": justificativa,
            "remover": remover,
        },
    )
    return [id for (id,) in moved]
