from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from application.archive import Archive, Stranded
from domain.errors import Refusal, Unavailable
from domain.storage import StorageMode
from tests.fakes.archive import FakeClock, FakeObjects, FakeVault, content_of

PSQL, BOTH, GARAGE = StorageMode


class Site:
    def __init__(self):
        self.vault, self.objects = FakeVault(), FakeObjects()

    def archive(self, mode, *, keys=True):
        return Archive(mode, self.vault, self.objects if keys else None, FakeClock())

    def keep(self, mode, data=b"abc", *, commit=lambda: None):
        wanted = []
        with content_of(data) as content, self.archive(mode).receiving(uuid4(), [content]) as keep:
            stored = keep([content], wanted.append)
            commit()
            id = self.vault.add(content.checksum)
            if wanted == [True]:
                self.vault.write(id, content)
            for location in stored.values():
                self.vault.record(id, location)
        return id

    def read(self, mode, id=1):
        with self.archive(mode).fetch(id) as file:
            return file.read()

    def sides(self):
        return sorted(self.vault.stored.values()), sorted(self.objects.stored.values())


@pytest.fixture
def site():
    return Site()


def spoil(side, data):
    side.stored[next(iter(side.stored))] = data


@pytest.mark.parametrize(
    ("mode", "sides"), [(PSQL, ([b"abc"], [])), (BOTH, ([b"abc"], [b"abc"])), (GARAGE, ([], [b"abc"]))]
)
def test_each_mode_writes_its_sides(site, mode, sides):
    site.keep(mode)
    assert (site.sides(), site.read(mode)) == (sides, b"abc")


def test_with_garage_down_one_copy_is_enough_and_the_backfill_makes_the_other(site):
    site.objects.down = True
    with pytest.raises(Unavailable):
        site.keep(GARAGE)
    site.keep(BOTH)
    assert site.archive(BOTH).state().missing_in_garage == 1
    with pytest.raises(Unavailable):
        site.archive(BOTH).backfill()

    site.objects.down = False
    assert [site.archive(BOTH).backfill() for _ in range(2)] == [1, 0]
    [location] = site.objects.stored
    assert location.key == f"2025/09/{site.vault.copies(1).checksum}.xlsx"


def test_a_lote_that_fails_leaves_no_object(site):
    with pytest.raises(ZeroDivisionError):
        site.keep(BOTH, commit=lambda: 1 / 0)
    assert site.sides() == ([], [])


@pytest.mark.parametrize("damage", [b"", b"abd"])
@pytest.mark.parametrize(("mode", "first"), [(PSQL, "vault"), (BOTH, "objects"), (GARAGE, "objects")])
def test_an_unsound_copy_is_served_from_the_other_side_and_replaced(site, mode, first, damage):
    site.keep(BOTH)
    spoil(getattr(site, first), damage)
    assert (site.read(mode), site.sides()) == (b"abc", ([b"abc"], [b"abc"]))


def test_a_workbook_is_lost_only_when_every_side_has_answered(site):
    site.keep(BOTH)
    site.objects.down = True
    assert site.read(BOTH) == b"abc"
    spoil(site.vault, b"abd")
    with pytest.raises(Unavailable):
        site.read(BOTH)

    site.objects.down = False
    spoil(site.objects, b"abd")
    with pytest.raises(Refusal, match="se perdeu"):
        site.read(BOTH)


def test_a_read_follows_a_workbook_that_the_backfill_moves_under_it(site, monkeypatch):
    site.keep(PSQL)
    stale = [site.vault.copies(1)]
    site.archive(GARAGE).backfill()
    monkeypatch.setattr(site.vault, "copies", lambda id: stale.pop() if stale else FakeVault.copies(site.vault, id))
    assert site.read(GARAGE) == b"abc"


def test_bytes_stay_in_postgres_until_garage_gives_them_back_intact(site, monkeypatch):
    site.keep(PSQL)
    monkeypatch.setattr(site.objects, "get", lambda _: iter([b"abd"]))
    assert site.archive(GARAGE).backfill() == 0
    assert site.vault.stored == {1: b"abc"}


def test_the_backfill_survives_a_bad_row(site):
    site.keep(PSQL)
    site.keep(PSQL, b"def")
    spoil(site.vault, b"abd")
    assert (site.archive(GARAGE).backfill(), site.sides()) == (1, ([b"abd"], [b"def"]))


def test_without_keys_nothing_may_be_only_in_garage(site):
    site.keep(BOTH)
    site.archive(PSQL, keys=False).check_reach()
    site.keep(GARAGE, b"def")
    site.archive(PSQL).check_reach()
    with pytest.raises(Stranded):
        site.archive(PSQL, keys=False).check_reach()


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(StorageMode), st.booleans()), max_size=6))
def test_no_sequence_of_modes_loses_a_workbook(steps):
    site, sent = Site(), {}
    for number, (mode, backfill) in enumerate(steps):
        sent[site.keep(mode, b"%d" % number)] = b"%d" % number
        if backfill and mode is not PSQL:
            site.archive(mode).backfill()
            assert site.sides() == ([*sent.values()] if mode is BOTH else [], [*sent.values()])
        assert {id: site.read(mode, id) for id in sent} == sent
