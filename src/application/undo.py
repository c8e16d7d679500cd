"""Takes back an upload's last run."""

from collections.abc import Sequence
from dataclasses import dataclass

from application.ports.jobs import Waker
from application.ports.warehouse import Undo, Warehouse
from domain.changes.rank import Hold, Run, applied_over, kin, name_uploads
from domain.errors import Codigo, Refusal
from domain.layouts import PROFILES
from domain.layouts.model import Layout
from domain.processamento import ENDED


@dataclass
class UndoUpload:
    warehouse: Warehouse
    waker: Waker

    def __call__(self, processamento_id: int, autor: str, justificativa: str) -> None:
        with self.warehouse.undo(processamento_id, autor, justificativa) as undo:
            upload = undo.upload()
            if upload.status not in ENDED:
                raise Refusal(Codigo.CONFLITO, "O processamento está na fila ou em andamento: espere que termine.")
            if not upload.runs:
                raise Refusal(Codigo.CONFLITO, "Este processamento não tem execução aplicada para desfazer.")
            *earlier, run = upload.runs
            scope = undo.scope(run)
            for layout in PROFILES[run.tipo].layouts:
                if holds := [hold for hold in scope if hold.source == layout.source]:
                    _revert(undo, run, layout, holds)
            undo.commit(run, earlier[-1] if earlier else None)
        self.waker.wake()


def _revert(undo: Undo, run: Run, layout: Layout, holds: Sequence[Hold]) -> None:
    parts = {hold.part for hold in holds if hold.applied}
    others = undo.holds(kin(layout), {date for _, date in parts})
    if in_the_way := applied_over(holds, others) | undo.changers(run, layout.target):
        raise Refusal(
            Codigo.CONFLITO,
            f"Depois dele, os mesmos dados foram cobertos por: {name_uploads(in_the_way)}. "
            "Desfaça-os primeiro, do mais recente para o mais antigo.",
        )
    for table in {layout.table, layout.target}:
        undo.revert(run, layout, table, parts)
    # A later run may have listed the same names, which leaves no trace: then they stay.
    if undo.is_last(run):
        for register in layout.registers:
            undo.revert_names(run, register)
