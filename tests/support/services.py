"""One PostgreSQL, Redis and Garage for a whole run, and a clean corner of each for every test."""

import itertools
from contextlib import contextmanager

import psycopg
import redis

from adapters.postgres.migrate import migrate
from tests.support.faults import Breakable

TEMPLATE = "migrated"


class SharedServices:
    def __init__(self, services):
        self.postgres = Breakable(services.postgres)
        self.redis = Breakable(services.redis)
        self.garage = Breakable(services.garage)
        self._variables = services.variables
        self._numbers = itertools.count(1)
        self._redis_databases = list(range(1, 16))
        self.garage.admin("key", "allow", "--create-bucket", self.garage.access_key)
        self._execute(f"CREATE DATABASE {TEMPLATE}")
        with psycopg.connect(self.postgres.url(TEMPLATE), autocommit=True) as connection:
            migrate(connection)

    def heal(self):
        """Undoes whatever faults a test left behind."""
        for service in (self.postgres, self.redis, self.garage):
            service.heal()

    @contextmanager
    def database(self, *, migrated=True):
        """The URL of a new database, which is dropped afterwards."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {TEMPLATE if migrated else 'template0'}")
        try:
            yield self.postgres.url(name)
        finally:
            self.postgres.heal()
            self._execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    @contextmanager
    def environment(self, database_url):
        """The variables for that database, an empty Redis database and a new bucket."""
        bucket = f"test-{next(self._numbers)}"
        self.garage.provide_bucket(bucket)
        number = self._redis_databases.pop(0)
        with redis.Redis.from_url(self.redis.url(number)) as client:
            client.flushdb()
        try:
            yield self._variables(redis_database=number, bucket=bucket) | {"DATASOURCES_DEFAULT_URL": database_url}
        finally:
            self._redis_databases.append(number)
            self.heal()

    def _execute(self, statement):
        with psycopg.connect(self.postgres.url(), autocommit=True) as connection:
            connection.execute(statement)
