"""`Objects` and `Vault`, on the fakes and on Garage and PostgreSQL."""

import random
from contextlib import suppress
from uuid import uuid4

import pytest
from msgspec.structs import replace

from adapters.garage import Garage
from adapters.postgres.vault import PostgresVault, lock_checksums
from application.ports.archive import Location
from domain.errors import Unavailable
from tests.fakes.archive import RECEIVED, FakeObjects, FakeVault, content_of
from tests.support.waiting import eventually

SIZES = [1, 1024 * 1024, 2_500_000]
HERE = Location("planilhas", "2025/09/a.xlsx")


def garage(env, **changes):
    given = {name: env[f"GARAGE_{name.upper()}"] for name in ("endpoint", "bucket", "access_key", "secret_key")}
    return Garage(region="garage", **given | changes)


@pytest.fixture(params=["fake", "garage"])
def objects(request):
    return FakeObjects() if request.param == "fake" else garage(request.getfixturevalue("env"))


class SeededVault(PostgresVault):
    def add(self, checksum):
        with self._database.connection() as connection:
            [(id,)] = connection.execute(
                """WITH lote AS (INSERT INTO xls_conjunto_lote (total, duplicados) VALUES (1, 0) RETURNING conjunto_id)
                INSERT INTO xls_processamento
                    (checksum_sha256, nome_arquivo, tipo_arquivo, raia, conjunto_id, recebido_em)
                SELECT %s, 'a', 'META', 'bi_meta', conjunto_id, '2025-10-01 02:00Z' FROM lote RETURNING id""",
                [checksum],
            )
        return id


@pytest.fixture(params=["fake", "postgres"])
def vault(request):
    return FakeVault() if request.param == "fake" else SeededVault(request.getfixturevalue("database"))


def test_an_object_comes_back_until_it_is_deleted(objects):
    location = Location(objects.bucket, HERE.key)
    objects.check()
    for size in SIZES:
        with content_of(data := random.Random(size).randbytes(size)) as content:
            objects.put(location, content)
        assert b"".join(objects.get(location)) == data
    objects.delete(location)
    objects.delete(location)
    assert b"".join(objects.get(location)) == b""


def test_garage_refuses_bytes_that_are_not_the_checksums(env):
    objects = garage(env)
    with content_of(b"abc") as content, pytest.raises(Unavailable):
        objects.put(Location(objects.bucket, HERE.key), replace(content, checksum="0" * 64))


@pytest.mark.parametrize("wrong", [{"bucket": "ausente"}, {"secret_key": "0" * 64}])
def test_a_missing_bucket_or_a_wrong_key_is_an_outage_and_not_a_lost_copy(env, wrong):
    objects = garage(env, **wrong)
    location = Location(objects.bucket, HERE.key)
    with content_of(b"abc") as content:
        for call in (objects.check, lambda: objects.put(location, content), lambda: list(objects.get(location))):
            with pytest.raises(Unavailable):
                call()


def test_only_the_first_call_waits_for_a_frozen_garage(env, services, monkeypatch):
    monkeypatch.setattr("adapters.garage.SILENCE_S", 1)
    objects = garage(env)
    with services.garage.paused():
        for cause in ("timed out", "still silent"):
            with pytest.raises(Unavailable) as outage:
                objects.check()
            assert cause in str(outage.value.__cause__)

    def answers():
        with suppress(Unavailable):
            return objects.check() is None

    eventually(answers)


def test_the_bucket_is_created_on_request(env):
    objects = garage(env, bucket=env["GARAGE_BUCKET"] + "-novo", create_bucket=True)
    with content_of(b"abc") as content:
        objects.put(location := Location(objects.bucket, HERE.key), content)
    assert b"".join(objects.get(location)) == b"abc"


def test_bytes_come_back_and_are_erased_only_once_an_object_is_on_record(vault):
    id = vault.add("a")
    for size in SIZES:
        with content_of(data := random.Random(size).randbytes(size)) as content:
            vault.write(id, content)
        assert b"".join(vault.read(id)) == data
    vault.erase(id)
    assert vault.copies(id).in_postgres

    vault.record(id, HERE)
    vault.erase(id)

    copies = vault.copies(id)
    assert (copies.checksum, copies.received, copies.in_postgres, copies.in_garage) == ("a", RECEIVED, False, HERE)
    assert b"".join(vault.read(id)) == b""
    assert vault.copies(id + 1) is None


def test_it_lists_and_counts_what_is_where(vault):
    both, remote, *local = (vault.add(str(n)) for n in range(25))
    with content_of(b"abc") as content:
        for id in (both, *local):
            vault.write(id, content)
    for id in (both, remote):
        vault.record(id, HERE)

    assert [each.id for each in vault.single()] == [remote, *local]
    assert [each.id for each in vault.held()] == [both, *local]
    assert vault.census() == (25, 23, 1)
    assert vault.locations() == [HERE, HERE]


def test_an_announced_object_is_abandoned_unless_a_workbook_came_to_own_it(vault):
    lote, orphan = uuid4(), Location("planilhas", "2025/09/b.xlsx")
    vault.announce(lote, {"a": HERE, "b": orphan})
    vault.record(vault.add("a"), HERE)

    with vault.abandoned(None) as too_soon:
        assert too_soon == []
    with pytest.raises(Unavailable), vault.abandoned(lote):
        raise Unavailable
    for expected in ([orphan], []):
        with vault.abandoned(lote) as found:
            assert found == expected


def test_an_object_that_a_twin_is_writing_is_not_abandoned(database):
    vault, lote = PostgresVault(database), uuid4()
    vault.announce(lote, {"a": HERE})
    with database.transaction() as twin:
        lock_checksums(twin, ["a"])
        with vault.abandoned(lote) as found:
            assert found == []
    with database.connection() as connection:
        connection.execute("UPDATE xls_objeto_anunciado SET anunciado_em = now() - interval '1 min'")
    with vault.abandoned(None) as found:
        assert found == [HERE]
