import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.errors import Codigo, FileFault
from domain.lote import Fate, Known, Planilha, itemize, refusal_for, set_aside
from domain.processamento import Status
from domain.tipo import TipoArquivo


def planilha(path, tipo=TipoArquivo.META, day=1, checksum=None):
    return Planilha(path, dt.datetime(2025, 9, day, tzinfo=dt.UTC), tipo, checksum or path)


@pytest.mark.parametrize("path", ["~$a.xlsx", "b/#a.xlsx", "b/__MACOSX/c/a.xlsx", "._a.xlsx", ".~lock.a.xlsx#"])
def test_set_aside_by_name(path):
    assert set_aside(path).nome_arquivo == path.split("/")[-1]


@pytest.mark.parametrize("path", ["#2025/a.xlsx", "a #2.xlsx", "a~$.xlsx", "__MACOSX.xlsx"])
def test_not_set_aside(path):
    assert set_aside(path) is None


def test_sales_come_before_an_older_margin():
    sent = [planilha("a", TipoArquivo.MARGEM_DIA), planilha("b", TipoArquivo.RELATORIO18, day=2)]
    assert [item.planilha.name for item in itemize(sent, {})] == ["b", "a"]


@pytest.mark.parametrize("status", Status)
def test_only_a_workbook_in_erro_is_resent_and_only_once(status):
    first, second = itemize([planilha(name, checksum="x") for name in "ab"], {"x": Known(1, TipoArquivo.TRR, status)})
    resent = status is Status.ERRO
    assert (first.fate, second.fate) == (Fate.RESENT if resent else Fate.DUPLICATE, Fate.DUPLICATE)
    expected = (TipoArquivo.META, Status.PENDENTE) if resent else (TipoArquivo.TRR, status)
    assert (first.tipo, first.status) == (second.tipo, second.status) == expected


_PLANILHAS = st.builds(
    planilha, st.text("ab/", min_size=1), st.sampled_from(TipoArquivo), st.integers(1, 2), st.sampled_from("xyz")
)


@settings(max_examples=30)
@given(st.lists(_PLANILHAS, max_size=6, unique_by=lambda each: each.path))
def test_each_checksum_runs_once_whatever_the_order_of_the_zip(sent):
    items = itemize(sent, {})
    assert items == itemize(reversed(sent), {})
    assert sorted(item.planilha.checksum for item in items if not item.duplicado) == sorted({p.checksum for p in sent})


def test_a_limit_is_the_gravest_fault():
    faults = [FileFault("a", Codigo.TIPO_DESCONHECIDO, "?"), FileFault("b", Codigo.LIMITE_EXCEDIDO, "!")]
    refusal = refusal_for(faults)
    assert (refusal.codigo, refusal.arquivos) == (Codigo.LIMITE_EXCEDIDO, faults)
