"""The made-up past that benchmarks run on must be one that the service could have left."""

from collections import Counter

import pytest

from adapters.postgres.bi.changes import PostgresChanges
from adapters.postgres.bi.coverage import PostgresCoverage
from application.queries.tables import Period
from benchmarks import history


@pytest.mark.parametrize("uploads", [2, 7, 101])
def test_every_row_is_covered_by_the_upload_that_inserted_it(database, uploads):
    history.fill(database.url, rows=4001, uploads=uploads)
    with database.connection() as connection:
        assert connection.execute("SELECT count(*) FROM xls_processamento").fetchone() == (uploads,)
        owners = Counter(upload for (upload,) in connection.execute("SELECT processamento_id FROM bi_movimento"))
    days = PostgresCoverage(database).calendar(Period()).itens
    assert sum(day.vendas.linhas for day in days) == owners.total() == 4001
    assert len(PostgresChanges(database).page(1, 10_000, table="bi_movimento").itens) == owners[1]
