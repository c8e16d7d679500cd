import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application.mappings import EditMappings
from domain.access import Reason
from domain.errors import Refusal
from domain.header import header_key
from domain.layouts import PROFILES
from domain.layouts.model import Need
from domain.mapping import Mapping, mappable
from domain.tipo import TipoArquivo
from tests.fakes.mappings import FakeMappings

SALES, MARGIN, META = TipoArquivo.RELATORIO18, TipoArquivo.MARGEM_CONSOLIDADA, TipoArquivo.META
REASON = Reason("ana@example.com", "O ERP mudou.")
GOAL = {"valor": ["Objetivo"]}


def headers(tipo, colunas, layout=0):
    applied = Mapping(tipo, 1, colunas).apply(PROFILES[tipo])
    return {field.column: field.headers for field in applied.layouts[layout].fields}


def refusal(action, *arguments):
    with pytest.raises(Refusal) as raised:
        action(*arguments, REASON)
    return raised.value


@pytest.fixture
def edit():
    return EditMappings(FakeMappings())


@pytest.mark.parametrize("tipo", TipoArquivo)
def test_no_mapping_changes_nothing(tipo):
    assert Mapping(tipo).apply(PROFILES[tipo]) == PROFILES[tipo]
    assert Mapping(tipo).faults(PROFILES[tipo]) == []


def test_mapped_headers_replace_the_built_in_ones():
    found = headers(SALES, {"valor_total": ["Vlr Líquido"]})
    assert (found["valor_total"], found["cfop"]) == (("Vlr Líquido",), ("CFOP",))


def test_a_mapped_header_stops_being_an_alias_of_another_column():
    found = headers(SALES, {"valor_total": ["VOLUME (R$)"], "produto_codigo": ["Produto"]})
    assert (found["quantidade"], found["bi_produto.nome"]) == (("Quantidade", "Qtde"), ())


def test_each_sheet_of_a_tipo_has_its_own_headers_but_for_the_columns_they_share():
    colunas = {"filial": ["Loja"], "custo_total": ["Custo"], "custo_unitario": ["Custo"], "estoque": ["Volume"]}
    assert Mapping(MARGIN, 1, colunas).faults(PROFILES[MARGIN]) == []
    assert headers(MARGIN, colunas)["filial"] == headers(MARGIN, colunas, 1)["filial"] == ("Loja",)
    assert "Volume" in headers(MARGIN, colunas)["quantidade"]


@pytest.mark.parametrize(
    ("colunas", "why"),
    [
        ({"valro": ["Objetivo"]}, "não existem: valro"),
        ({"tipo_meta": ["Tipo"]}, "não existem: tipo_meta"),
        ({"valor": []}, "de 1 a 20"),
        ({"valor": [" - "]}, "letras ou números"),
        ({"valor": ["a\0"]}, "letras ou números"),
        ({"valor": ["Mês ref."], "periodo": ["MES REF"]}, "duas colunas"),
        ({"valor": ["Status"], "situacao": ["Status"]}, "duas colunas"),
        ({"valor": ["Vendedor"]}, "obrigatória vendedor"),
    ],
)
def test_a_mapping_that_could_not_work_is_refused(edit, colunas, why):
    refused = refusal(edit.save, META, 0, colunas)
    assert refused.codigo == "requisicao_invalida"
    assert why in refused.detail
    assert edit.current(META).revisao == 0


@settings(max_examples=40)
@given(st.data(), st.sampled_from(TipoArquivo))
def test_an_accepted_mapping_gives_each_header_to_one_column(data, tipo):
    fields = mappable(PROFILES[tipo])
    names = st.sampled_from([name for field in fields.values() for name in field.headers] + ["Outro", "OUTRO"])
    colunas = data.draw(st.dictionaries(st.sampled_from(list(fields)), names.map(lambda name: [name]), max_size=3))
    mapping = Mapping(tipo, 1, colunas)
    for layout in () if mapping.faults(PROFILES[tipo]) else mapping.apply(PROFILES[tipo]).layouts:
        keys = [key for field in layout.fields for key in set(map(header_key, field.headers))]
        assert len(keys) == len(set(keys))
        assert all(field.headers for field in layout.fields if field.need is not Need.OPTIONAL)


def test_deleting_is_soft_and_any_revision_comes_back(edit):
    edit.save(META, 0, GOAL, REASON)
    assert edit.delete(META, 1, REASON) == Mapping(META, 2, {})
    assert refusal(edit.delete, META, None).codigo == "nao_encontrado"
    assert edit.restore(META, 1, None, REASON) == Mapping(META, 3, GOAL)
    assert refusal(edit.restore, META, 9, 3).codigo == "nao_encontrado"


def test_every_change_from_a_stale_revision_is_a_conflict(edit):
    edit.save(META, 0, GOAL, REASON)
    stale = [refusal(edit.save, META, 0, GOAL), refusal(edit.delete, META, 0), refusal(edit.restore, META, 1, 0)]
    assert [each.codigo for each in stale] == ["conflito"] * 3


def test_an_import_makes_another_site_like_the_exported_one(edit):
    edit.save(META, 0, GOAL, REASON)
    file = b"\xef\xbb\xbf" + msgspec.json.encode(edit.export())
    other = EditMappings(FakeMappings(Mapping(SALES, 1, {"nota": ["Doc"]})))
    assert other.replace_all(file, REASON) == [Mapping(SALES, 2, {}), Mapping(META, 1, GOAL)]
    assert other.replace_all(file, REASON) == []


def exported(**changes):
    return json.dumps({"formato": "bi-comercial-xls/mapeamentos", "versao": 1, "mapeamentos": {}} | changes).encode()


@pytest.mark.parametrize(
    ("file", "codigo"),
    [
        (exported()[:-2], "arquivo_malformado"),
        (b"\xff\xfe", "arquivo_malformado"),
        (b"[]", "arquivo_malformado"),
        (exported(formato="outro"), "arquivo_malformado"),
        (exported(versao=2), "arquivo_malformado"),
        (exported(mapeamentos={"META": {"valor": "Objetivo"}}), "arquivo_malformado"),
        (exported(mapeamentos={"METAS": GOAL}), "requisicao_invalida"),
        (exported(mapeamentos={"COMPRAS": {"nota": ["Doc"]}, "TRR": GOAL}), "requisicao_invalida"),
    ],
)
def test_an_import_tells_a_malformed_file_from_a_refused_value_and_changes_nothing(edit, file, codigo):
    saved = edit.save(META, 0, GOAL, REASON)
    assert refusal(edit.replace_all, file).codigo == codigo
    assert [mapping for mapping in edit.all() if mapping.revisao] == [saved]
