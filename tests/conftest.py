"""Fixtures on real services. They start on first use, so the unit tests never wait for them."""

import os
import shutil
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from adapters.postgres.database import Database
from entrypoints.local.services import running
from tests.support.services import SharedServices
from tests.support.system import System

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    """`.postgres`, `.redis` and `.garage`, each a `Breakable`."""
    folder = tmp_path_factory.mktemp("services")
    with running(folder) as started:
        yield SharedServices(started)
    shutil.rmtree(folder)


@pytest.fixture
def database_url(services):
    with services.database() as url:
        yield url


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


@pytest.fixture
def env(services, database_url):
    with services.environment(database_url) as variables:
        yield variables


@pytest.fixture
def start_system(env, tmp_path_factory):
    """`start_system(workers=1, **variables)` gives a `System` on this test's database and bucket."""
    with ExitStack() as started:
        yield lambda workers=1, **variables: started.enter_context(
            System(env | variables, tmp_path_factory.mktemp("system"), workers=workers)
        )


@pytest.fixture
def system(start_system):
    return start_system()


@pytest.fixture(scope="session")
def new_system(services, tmp_path_factory):
    """`with new_system(workers=1, **variables) as system`: on a database of its own, for a fixture of any scope."""

    @contextmanager
    def new(workers=1, **variables):
        with (
            services.database() as url,
            services.environment(url) as env,
            System(env | variables, tmp_path_factory.mktemp("system"), workers=workers) as system,
        ):
            yield system

    return new


@pytest.fixture(scope="module")
def module_system(new_system):
    with new_system() as system:
        yield system


@pytest.fixture(scope="session")
def real_data(pytestconfig):
    """Real workbooks, in `anp/` and `xlsx/`. They are other people's, so they stay out of the repository."""
    folder = Path(os.environ.get("REAL_DATA") or pytestconfig.rootpath.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("no real workbooks here: REAL_DATA names their folder")
    return folder
