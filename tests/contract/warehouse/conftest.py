from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from tests.support.loader import Loader


@pytest.fixture
def loader(database):
    """Its workbooks are lists of sheets in memory."""
    return Loader(database, SimpleNamespace(open=nullcontext))
