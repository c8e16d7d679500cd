"""ANP's own exports, untouched."""

from domain.job import Counts
from tests.support.loader import Loader


def summary(outcome):
    return outcome.status, outcome.registros_processados, outcome.avisos, outcome.tabelas


def test_rio_de_janeiro(database, real_data):
    outcome = Loader(database).load(real_data / "anp" / "postos_2025-02_RJ.xlsx")
    assert summary(outcome) == ("SUCESSO", 9466, 0, {"bi_posto": Counts(2052)})


def test_paraiba_in_june_after_april(database, real_data):
    loader = Loader(database)
    april, june = (loader.load(real_data / "anp" / f"postos_2025-{month}_PB.xlsx") for month in ("04", "06"))
    assert summary(april) == ("SUCESSO", 3435, 0, {"bi_posto": Counts(861)})
    assert summary(june) == ("SUCESSO", 3455, 0, {"bi_posto": Counts(9, 147, 0)})
    assert len(loader.rows("bi_posto", "cnpj")) == 870
