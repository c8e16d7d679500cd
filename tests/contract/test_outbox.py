import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from adapters.postgres.jobs import finish
from domain.job import Outcome
from domain.processamento import Status
from domain.tipo import TipoArquivo as Tipo
from tests.fakes.notices import FakeOutbox
from tests.support.queue import Debts, Queue


@pytest.fixture
def debts(database):
    return Debts(database)


@pytest.fixture(params=["fake", "postgres"])
def outbox(request):
    return FakeOutbox() if request.param == "fake" else request.getfixturevalue("debts")


def deliver(outbox):
    lotes = []
    while notice := outbox.take():
        outbox.sent(notice)
        lotes.append(notice.lote)
    return lotes


def test_each_is_sent_once_oldest_first(outbox):
    lotes = [outbox.owe(), outbox.owe()]
    assert deliver(outbox) == lotes
    outbox.age(3600)
    assert deliver(outbox) == []
    assert all(map(outbox.notified, lotes))


def test_one_whose_sender_died_comes_back(outbox):
    lote = outbox.owe()
    outbox.take()
    assert (outbox.take(), outbox.notified(lote)) == (None, False)
    outbox.age(30)
    assert deliver(outbox) == [lote]


def test_one_that_fails_holds_up_no_other(outbox):
    failing, other = outbox.owe(), outbox.owe()
    outbox.defer(outbox.take(), 600)
    assert deliver(outbox) == [other]
    outbox.age(600)
    notice = outbox.take()
    assert (notice.lote, notice.failures) == (failing, 1)


def test_a_request_for_silence_holds_even_those_that_come_later(outbox):
    first = outbox.owe()
    outbox.defer(outbox.take(), 600, everything=True)
    later = outbox.owe()
    assert deliver(outbox) == []
    outbox.age(600)
    assert deliver(outbox) == [first, later]


def test_what_is_discarded_is_neither_sent_nor_notified(outbox):
    lote = outbox.owe()
    outbox.discard()
    assert (deliver(outbox), outbox.notified(lote)) == ([], False)


@pytest.mark.parametrize(("hours", "kept"), [(20, True), (25, False)])
def test_nothing_is_discarded_within_a_day_of_a_sender(outbox, hours, kept):
    outbox.take()
    lote = outbox.owe()
    outbox.age(hours * 3600)
    outbox.discard()
    assert deliver(outbox) == [lote] * kept


def test_a_lote_waits_for_its_duplicates_too(debts):
    first, [shared] = debts.receive(Tipo.META)
    second, _ = debts.receive(Tipo.TRR, status="SUCESSO", duplicates=[shared])
    debts.discard()
    assert deliver(debts) == []
    debts.set_status(shared, "ERRO")
    assert deliver(debts) == [first, second]


def test_a_lote_of_duplicates_is_due_at_once(debts):
    _, known = debts.receive(Tipo.META, status="SUCESSO")
    deliver(debts)
    lote, _ = debts.receive(duplicates=known)
    notice = debts.take()
    assert (notice.lote, [item.duplicado for item in notice.items]) == (lote, [True])


def test_a_reprocessed_lote_is_owed_one_more_and_one_that_only_shares_an_item_is_not(debts):
    lote, items = debts.receive(Tipo.META, Tipo.TRR, status="ERRO")
    debts.receive(duplicates=items)
    deliver(debts)
    for item in items:
        debts.set_status(item, "PENDENTE")
    debts.set_status(items[0], "SUCESSO")
    assert deliver(debts) == []
    debts.set_status(items[1], "SUCESSO")
    assert deliver(debts) == [lote]


def test_a_lote_reprocessed_while_its_message_is_on_its_way_still_gets_the_next(debts):
    lote, [item] = debts.receive(Tipo.META, status="ERRO")
    notice = debts.take()
    debts.set_status(item, "PENDENTE")
    debts.set_status(item, "SUCESSO")
    assert debts.take() is None
    debts.sent(notice)
    assert deliver(debts) == [lote]


def test_two_items_that_end_at_once_make_one_message(debts, database):
    lote, _ = debts.receive(Tipo.META, Tipo.TRR)
    queue = Queue(database)
    claims = queue.claim(), queue.claim()
    with database.transaction() as one, database.transaction() as other:
        for connection, claim in zip((one, other), claims, strict=True):
            finish(connection, claim, Outcome(status=Status.SUCESSO))
    assert deliver(debts) == [lote]


def test_racing_senders_share_the_messages(debts):
    lotes = [debts.owe() for _ in range(30)]
    start = threading.Barrier(6)
    with ThreadPoolExecutor(6) as threads:
        results = threads.map(lambda _: (start.wait(), deliver(debts))[1], range(6))
    assert sorted(lote for result in results for lote in result) == sorted(lotes)
