"""The messages owed to Telegram. Triggers write them: one when a lote is received, and one when it is reopened."""

import msgspec
from psycopg.rows import dict_row

from adapters.postgres.database import Database
from application.ports.notices import Notice
from domain.processamento import ENDED, Status

LEASE = 20
"""Seconds that a sender has, which is more than the notifier's time-outs."""

DUE = f"""NOT EXISTS (
    SELECT FROM xls_item_lote i JOIN xls_processamento p ON p.id = i.processamento_id
    WHERE i.conjunto_id = n.conjunto_id
        AND p.status IN ({", ".join(f"'{status}'" for status in Status if status not in ENDED)}))"""
"""Whether the lote of the notification `n` is complete."""

# One statement, so the items are those that were seen to have ended. A lote's first row stands for all of them.
_TAKE = f"""
    WITH seen AS (
        INSERT INTO xls_remetente (unico) SELECT true
        WHERE NOT EXISTS (SELECT FROM xls_remetente WHERE visto_em > now() - interval '1 h')
        ON CONFLICT (unico) DO UPDATE SET visto_em = now())
    UPDATE xls_notificacao taken SET adiada_ate = now() + interval '{LEASE} s'
    WHERE id = (
        SELECT id FROM xls_notificacao n
        WHERE adiada_ate <= now() AND {DUE}
            AND NOT EXISTS (SELECT FROM xls_notificacao WHERE conjunto_id = n.conjunto_id AND id < n.id)
            AND NOT EXISTS (SELECT FROM xls_notificacao WHERE silencio_ate > now())
        ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING conjunto_id AS lote, falhas AS failures,
        ARRAY(SELECT id FROM xls_notificacao WHERE conjunto_id = taken.conjunto_id ORDER BY id) AS debts,
        ARRAY(
            SELECT json_build_object(
                'nome_arquivo', i.nome_arquivo, 'duplicado', i.duplicado, 'tipo', p.tipo_arquivo, 'status', p.status,
                'linhas_efetivas', p.linhas_efetivas, 'linhas_removidas', p.linhas_removidas,
                'erro_mensagem', p.erro_mensagem)
            FROM xls_item_lote i JOIN xls_processamento p ON p.id = i.processamento_id
            WHERE i.conjunto_id = taken.conjunto_id ORDER BY i.posicao) AS items"""

_SENT = """
    WITH settled AS (DELETE FROM xls_notificacao WHERE id = ANY (%s))
    UPDATE xls_conjunto_lote SET notificado_em = now() WHERE conjunto_id = %s"""

_DEFER = """
    UPDATE xls_notificacao SET
        falhas = falhas + 1, adiada_ate = now() + make_interval(secs => %(delay)s),
        silencio_ate = CASE WHEN %(everything)s THEN now() + make_interval(secs => %(delay)s) ELSE silencio_ate END
    WHERE id = %(id)s"""

_DISCARD = f"""
    DELETE FROM xls_notificacao WHERE id IN (SELECT id FROM xls_notificacao n WHERE {DUE} FOR UPDATE SKIP LOCKED)
        AND NOT EXISTS (SELECT FROM xls_remetente WHERE visto_em > now() - interval '1 day')"""


class PostgresOutbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self) -> Notice | None:
        with self._database.connection() as connection:
            return msgspec.convert(connection.cursor(row_factory=dict_row).execute(_TAKE).fetchone(), Notice | None)

    def sent(self, notice: Notice) -> None:
        with self._database.connection() as connection:
            connection.execute(_SENT, [notice.debts, notice.lote])

    def defer(self, notice: Notice, delay: float, *, everything: bool = False) -> None:
        with self._database.connection() as connection:
            connection.execute(_DEFER, {"id": notice.debts[0], "delay": delay, "everything": everything})

    def discard(self) -> None:
        with self._database.connection() as connection:
            connection.execute(_DISCARD)
