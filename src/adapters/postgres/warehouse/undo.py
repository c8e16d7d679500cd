"""An undo's transaction: the audit has every row as it was."""

from collections.abc import Collection

from psycopg import Connection
from psycopg.sql import quote

from adapters.postgres import lotes, trail
from adapters.postgres.warehouse import scopes
from adapters.postgres.warehouse.change import Change, Signature
from adapters.postgres.warehouse.relations import BOOKKEEPING, array, listing, region, value_columns
from application.ports.warehouse import Applied
from domain.batch import Part
from domain.changes.rank import Hold, Run
from domain.layouts.model import Layout, Register, Table
from domain.processamento import REINSTATE, RERUN, UNDO, UNDONE, Status, Transition


class PostgresUndo:
    def __init__(self, connection: Connection, processamento_id: int, autor: str, justificativa: str) -> None:
        self._connection = connection
        self._id = processamento_id
        self._autor = autor
        self._justificativa = justificativa

    def upload(self) -> Applied:
        [(status,)] = self._connection.execute(
            "SELECT status FROM xls_processamento WHERE id = %s FOR NO KEY UPDATE", [self._id]
        )
        return Applied(Status(status), scopes.runs(self._connection, f"processamento_id = {self._id}"))

    def scope(self, run: Run) -> list[Hold]:
        return scopes.holds(self._connection, f"execucao_id = {run.id}")

    def holds(self, sources: Collection[str], dates: Collection[str]) -> list[Hold]:
        return scopes.holds_on(self._connection, sources, dates)

    def changers(self, run: Run, table: Table) -> set[Run]:
        audit = f"SELECT alterado_por_execucao_id FROM {table.name}_audit WHERE execucao_id = {run.id}"
        return set(scopes.runs(self._connection, f"id IN ({audit})"))

    def is_last(self, run: Run) -> bool:
        return not scopes.runs(self._connection, f"tipo_arquivo = {quote(run.tipo.value)} AND id > {run.id}")

    def revert(self, run: Run, layout: Layout, table: Table, parts: Collection[Part]) -> None:
        self._restore(run, table, written=region(layout, table, parts))

    def revert_names(self, run: Run, register: Register) -> None:
        self._restore(run, register.table, written=None)

    def commit(self, run: Run, earlier: Run | None) -> None:
        execute = self._connection.execute
        execute(
            "UPDATE xls_execucao SET vigente = false, desfeita_em = now(), desfeita_por = %s, "
            "justificativa_desfazer = %s WHERE id = %s",
            [self._autor, self._justificativa, run.id],
        )
        execute("DELETE FROM xls_escopo WHERE execucao_id = %s", [run.id])
        if earlier:
            execute("UPDATE xls_execucao SET vigente = true WHERE id = %s", [earlier.id])
            self._show(earlier, REINSTATE, message=None)
        else:
            scopes.record_outranked(self._connection, self._id, ())
            self._show(run, UNDO, message=UNDONE)
        execute(
            "UPDATE xls_processamento SET log_arquivo = log_arquivo || to_char(now(), 'DD/MM/YYYY HH24:MI:SS ') || %s "
            "WHERE id = %s",
            ["A última execução foi desfeita por um administrador.\n", self._id],
        )
        outranked = execute("DELETE FROM xls_preterido WHERE execucao_id = %s RETURNING processamento_id", [run.id])
        ids = [upload for (upload,) in outranked]
        lotes.requeue(self._connection, ids, RERUN, autor=self._autor, justificativa=self._justificativa)
        trail.record(
            self._connection,
            autor=self._autor,
            acao="desfazer",
            alvo=f"processamento {self._id}",
            justificativa=self._justificativa,
        )

    def _show(self, run: Run, transition: Transition, message: str | None) -> None:
        """Makes the upload tell of this run, whatever has become of its later attempts."""
        kept = f"FROM xls_execucao WHERE id = {run.id} AND resultado IS NOT NULL"
        self._connection.execute(
            f"""
            UPDATE xls_processamento SET
                status = '{transition.target}', ordem = {run.ordem}, ordem_lote = {run.ordem_lote}, erro_codigo = NULL,
                erro_mensagem = {quote(message)}, desfeito_em = {"now()" if transition is UNDO else "NULL"}
            WHERE id = {self._id} AND status = ANY({array(transition.sources)});

            UPDATE xls_processamento SET ({lotes.RESULT}) = (
                SELECT {lotes.RESULT} FROM jsonb_populate_record(NULL::xls_processamento, (SELECT resultado {kept})))
            WHERE id = {self._id} AND EXISTS (SELECT {kept});

            DELETE FROM xls_diagnostico WHERE processamento_id = {self._id} AND EXISTS (SELECT {kept});
            INSERT INTO xls_diagnostico
            SELECT (jsonb_populate_record(NULL::xls_diagnostico, diagnostico)).* {kept} AND diagnostico IS NOT NULL
            """
        )

    def _restore(self, run: Run, table: Table, *, written: str | None) -> None:
        """Rows of the `written` relation that the run inserted are removed."""
        values = value_columns(self._connection, table)
        row = listing((*BOOKKEEPING, *table.key, *values))
        replaced = f"FROM {table.name}_audit a WHERE alterado_por_execucao_id = {run.id}"
        query = f"SELECT 'update' AS action, {row} {replaced}"
        if written:
            inserted = f"t.execucao_id = {run.id} AND NOT EXISTS (SELECT {replaced} AND a.id = t.id)"
            query += f" UNION ALL SELECT 'remove', {row} FROM {written} t WHERE {inserted}"
        signature = Signature(run, self._autor, self._justificativa, undoing=True)
        Change(self._connection, table, values, query).write(signature)
