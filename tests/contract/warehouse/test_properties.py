"""Random histories of sales and margin, against the model."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from domain.layouts import TABLES
from domain.tipo import TipoArquivo
from tests.contract.warehouse.books import NAME_REGISTERS, day, margin, sales, snapshot
from tests.contract.warehouse.model import Model, Upload

lines = st.tuples(
    st.sampled_from("112"),
    st.integers(1, 3).map(day),
    st.sampled_from("789"),
    st.sampled_from("AAB"),
    st.sampled_from([1, 2, 7, -1, 0]),
    st.sampled_from([10, 20]),
    st.sampled_from([100, 7]),
)
steps = st.fixed_dictionaries(
    {
        "tipo": st.sampled_from(["RELATORIO18", "RELATORIO18", "MARGEM_DIA", "MARGEM_CONSOLIDADA"]),
        "rows": st.lists(lines, min_size=1, max_size=8),
        "block_rows": st.sampled_from([1, 2, 100]),
        "same_lote": st.booleans(),
        # It fails at first, and is reprocessed this many uploads later.
        "late_by": st.sampled_from([None, None, 0, 1, 2, 3]),
        "remover": st.sampled_from([None, False]),
    }
)
on_one_database = settings(max_examples=60, suppress_health_check=list(HealthCheck))


def history(loader, drawn):
    """Yields each upload when it is due, with its workbook and a function that loads it."""
    tables = ["xls_execucao", "xls_escopo", "xls_preterido", *TABLES, *(f"{table}_audit" for table in TABLES)]
    loader.sql("; ".join(f"DELETE FROM {table}" for table in tables))
    waiting, lote = [], 0
    for order, step in enumerate(drawn):
        same_lote = step["same_lote"] and order > 0
        lote += not same_lote
        is_sales, late = step["tipo"] == "RELATORIO18", step["late_by"] is not None
        rows = [row[:6] if is_sales else row for row in step["rows"]]
        write, cells = (sales, rows) if is_sales else (margin, [(*row, 1) for row in rows])
        workbook = write(*cells, block_rows=step["block_rows"])
        id_ = loader.receive(workbook, TipoArquivo(step["tipo"]), same_lote=same_lote, status="ERRO")
        remover = step["remover"] if late else None
        upload = Upload(step["tipo"], lote, order, rows, whole=remover is None)
        waiting.append((min(order + (step["late_by"] or 0), len(drawn) - 1), id_, upload, remover, workbook))
        yield from (entry[1:] for entry in reversed(waiting) if entry[0] == order)


def movimento(loader):
    columns = "filial, data, nota, produto_codigo, sequencia, quantidade, valor_total, custo_total, confirmado"
    return loader.rows("bi_movimento", columns)


def run(loader, id_, remover):
    """These workbooks are too small for the guard to be the subject."""
    return loader.reprocess(id_, remover=True if remover is None else remover)


@on_one_database
@given(st.lists(steps, min_size=2, max_size=7))
def test_the_table_agrees_with_the_model(loader, drawn):
    model = Model()
    for id_, upload, remover, _ in history(loader, drawn):
        before = {row[:5]: row for row in movimento(loader)}
        outcome = run(loader, id_, remover)

        assert outcome.status == model.load(upload)
        after = {row[:5]: row for row in movimento(loader)}
        assert list(after.values()) == model.movimento()
        written = outcome.tabelas.get("bi_movimento")
        assert (written.inseridas + written.atualizadas if written else 0) == len(after.items() - before.items())
        assert outcome.linhas_removidas == len(before.keys() - after.keys())
        if written:
            warned = {found.codigo: found.mensagem.split()[-1] for found in outcome.problemas}
            warned.pop("aba_ausente", None)
            assert warned == model.warnings()


@settings(on_one_database, max_examples=30)
@given(st.lists(steps, min_size=2, max_size=6))
def test_undoing_each_load_in_turn_walks_back_through_the_same_states(loader, drawn):
    states = []
    for id_, _, remover, _ in history(loader, drawn):
        before = snapshot(loader, skip=NAME_REGISTERS)
        if run(loader, id_, remover).status == "SUCESSO":
            states.append((id_, before))

    for id_, before in reversed(states):
        loader.undo(id_)
        assert snapshot(loader, skip=NAME_REGISTERS) == before
        # Those that it had outranked are queued again; here they are to stay as they were.
        loader.sql("UPDATE xls_processamento SET status = 'SUCESSO' WHERE status = 'PENDENTE'")


@settings(on_one_database, max_examples=20)
@given(st.lists(steps.map(lambda step: step | {"late_by": None, "same_lote": False}), min_size=2, max_size=4))
def test_a_dry_run_foretells_the_load_and_changes_nothing(loader, drawn):
    for id_, upload, _, workbook in history(loader, drawn):
        before = snapshot(loader)
        foretold = loader.rehearse(workbook, tipo=TipoArquivo(upload.tipo))
        assert snapshot(loader) == before

        outcome = loader.reprocess(id_)
        for name in ("status", "tabelas", "linhas_ignoradas", "avisos", "erro_codigo"):
            assert getattr(foretold, name) == getattr(outcome, name)
