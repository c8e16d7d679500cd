"""A row's versions.

The audit keeps each version that was replaced, beside who replaced it. So a version's author is in the record
before its own, and the first one's is the run that it names.
"""

from uuid import UUID

from psycopg import Connection
from psycopg.sql import SQL

from adapters.postgres.bi.shape import Shape, fetch
from application.queries.tables import ChangeKind, History, Version
from domain.errors import Codigo, Refusal

_VERSIONS = SQL("""
    WITH version AS (
        SELECT {names}, execucao_id, audit_id FROM {audit} t WHERE id = {id}
        UNION ALL
        SELECT {names}, execucao_id, NULL FROM {table} t WHERE id = {id}
    ), record AS (
        SELECT *, (SELECT min(audit_id) FROM {audit} WHERE id = a.id AND audit_id > a.audit_id) AS next_id
        FROM {audit} a WHERE id = {id}
    ), event (place, step, kind, undoing, upload, at, author, reason, version_id) AS (
        (
            SELECT 0::bigint, 0, 'INSERCAO', false, run.processamento_id, aplicada_em, autor, NULL, audit_id
            FROM version JOIN xls_execucao run ON run.id = execucao_id ORDER BY audit_id LIMIT 1
        )
        UNION ALL
        SELECT audit_id, 0, tipo_alteracao, ao_desfazer, alterado_por_processamento_id, atualizado_em,
            atualizado_por, justificativa, next_id
        FROM record
        UNION ALL
        -- A row that an undo brings back replaces nothing, so only the run that had removed it tells of it.
        SELECT audit_id, 1, 'INSERCAO', true, run.processamento_id, desfeita_em, desfeita_por,
            justificativa_desfazer, next_id
        FROM record JOIN xls_execucao run ON run.id = alterado_por_execucao_id
        WHERE tipo_alteracao = 'REMOCAO' AND NOT ao_desfazer AND desfeita_em IS NOT NULL
    )
    SELECT kind, undoing, upload, at, author, reason, {values}
    FROM event LEFT JOIN version t ON t.audit_id IS NOT DISTINCT FROM version_id
    ORDER BY place, step
""")


def history(connection: Connection, shape: Shape, row_id: UUID) -> History:
    query = _VERSIONS.format(
        names=shape.names("t"), values=shape.values("t"), table=shape.table, audit=shape.audit, id=row_id
    )
    versions = [
        Version(ChangeKind(kind), undoing, upload, at, author, reason, None if kind == "REMOCAO" else shape.row(row))
        for kind, undoing, upload, at, author, reason, *row in fetch(connection, query)
    ]
    if not versions:
        raise Refusal(Codigo.NAO_ENCONTRADO, "Esta tabela não tem, nem nunca teve, uma linha com este id.")
    return History(versions)
