import pytest

from adapters.postgres.mappings import PostgresMappings
from domain.access import Reason
from domain.mapping import Mapping
from domain.tipo import TipoArquivo
from tests.fakes.mappings import FakeMappings

META, TRR = TipoArquivo.META, TipoArquivo.TRR
REASON = Reason("ana@example.com", "O ERP mudou.")
FIRST = Mapping(META, 1, {"valor": ["Objetivo", "Alvo"]})


@pytest.fixture(params=["fake", "postgres"])
def mappings(request):
    return FakeMappings() if request.param == "fake" else PostgresMappings(request.getfixturevalue("database"))


def test_a_tipo_starts_at_revision_zero(mappings):
    mappings.add([FIRST], "salvar", REASON)
    assert mappings.current(TRR) == Mapping(TRR, 0, {})
    assert mappings.revision(TRR, 1) is None


def test_the_last_revision_is_current_and_the_others_stay(mappings):
    assert mappings.add([FIRST], "salvar", REASON)
    assert mappings.add([Mapping(META, 2)], "excluir", REASON)
    assert mappings.current(META) == Mapping(META, 2, {})
    assert mappings.revision(META, 1) == FIRST


@pytest.mark.parametrize("revisao", [1, 3])
def test_a_revision_that_does_not_follow_stores_nothing_of_its_batch(mappings, revisao):
    mappings.add([FIRST], "salvar", REASON)
    assert not mappings.add([Mapping(TRR, 1, {"uf": ["Estado"]}), Mapping(META, revisao)], "importar", REASON)
    assert (mappings.current(META), mappings.current(TRR)) == (FIRST, Mapping(TRR))
