from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from tests.support.loader import Loader


@pytest.fixture
def loader(database, monkeypatch):
    """Its workbooks are lists of sheets in memory, so small that early comparisons must come sooner."""
    monkeypatch.setattr("adapters.postgres.warehouse.early.COMPARE_EVERY", 1)
    return Loader(database, SimpleNamespace(open=nullcontext))
