import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from adapters.postgres.jobs import finish, hold
from application.ports.jobs import Failures
from domain.attempts import LEASE, Setback, failure
from domain.errors import ClaimLost
from domain.job import Counts, Outcome
from domain.problems import Gravidade, Problem
from domain.processamento import Status
from domain.tipo import TipoArquivo as Tipo
from tests.fakes.jobs import FakeJobs
from tests.support.queue import Queue

SUCCESS = Outcome(status=Status.SUCESSO)


@pytest.fixture
def queue(database):
    return Queue(database)


@pytest.fixture(params=["fake", "postgres"])
def jobs(request):
    return FakeJobs() if request.param == "fake" else request.getfixturevalue("queue")


def claimed(jobs):
    return [claim.processamento_id for claim in iter(jobs.claim, None)]


def test_lanes_run_side_by_side_and_each_in_order(jobs):
    sales, margin, goals = jobs.add(Tipo.RELATORIO18), jobs.add(Tipo.MARGEM_DIA), jobs.add(Tipo.META)
    first = jobs.claim()
    assert (first.processamento_id, claimed(jobs)) == (sales, [goals])
    jobs.abandon(first, failure(Setback.CRASH))
    assert (jobs.status(sales), claimed(jobs)) == (Status.ERRO, [margin])


def test_a_job_that_waits_out_an_outage_is_not_overtaken(jobs):
    first, _ = jobs.add(), jobs.add()
    jobs.release(jobs.claim(), Setback.OUTAGE, delay=600)
    assert claimed(jobs) == []
    jobs.age(600)
    assert claimed(jobs) == [first]


def test_a_lease_lapses_unless_it_is_renewed(jobs):
    jobs.add(Tipo.META), jobs.add(Tipo.TRR)
    kept, neglected = jobs.claim(), jobs.claim()
    assert jobs.lapsed() == []
    jobs.age(LEASE + 1)
    assert jobs.renew([kept]) == {kept.token}
    [lapse] = jobs.lapsed()
    assert lapse.claim == neglected
    assert lapse.silent_for > LEASE + 1


def test_a_stale_claim_can_do_nothing(jobs):
    job = jobs.add()
    stale = jobs.claim()
    jobs.release(stale, Setback.LAPSE)
    current = jobs.claim()
    jobs.release(stale, Setback.CRASH)
    jobs.abandon(stale, failure(Setback.CRASH))
    assert jobs.renew([stale, current]) == {current.token}
    assert (jobs.status(job), jobs.failures(current)) == (Status.PROCESSANDO, Failures(attempts=1))


def test_outages_and_shutdowns_are_not_attempts(jobs):
    jobs.add()
    for setback in (Setback.MEMORY, Setback.SHUTDOWN, Setback.OUTAGE, Setback.OUTAGE):
        jobs.release(jobs.claim(), setback)
    assert jobs.failures(jobs.claim()) == Failures(attempts=1, outages=2)


def test_racing_workers_claim_each_lane_once(queue):
    heads = [queue.add(tipo) for tipo in (Tipo.RELATORIO18, Tipo.META, Tipo.TRR)]
    for tipo in (Tipo.MARGEM_DIA, Tipo.META_FERNANDO, Tipo.TRR):
        queue.add(tipo)
    start = threading.Barrier(8)
    with ThreadPoolExecutor(8) as threads:
        results = threads.map(lambda _: (start.wait(), claimed(queue))[1], range(8))
    assert sorted(job for result in results for job in result) == heads


def test_an_older_workbook_that_is_reprocessed_waits_for_the_running_one_and_then_goes_first(queue):
    old, running, _ = queue.add(), queue.add(), queue.add()
    queue.set_status(old, "ERRO")
    claim = queue.claim()
    queue.set_status(old, "PENDENTE")
    assert (claim.processamento_id, claimed(queue)) == (running, [])
    queue.abandon(claim, SUCCESS)
    assert claimed(queue) == [old]


def test_a_lost_claim_neither_starts_nor_commits(queue, database):
    queue.add()
    stale = queue.claim()
    queue.release(stale, Setback.LAPSE)
    queue.claim()
    with pytest.raises(ClaimLost), database.transaction() as connection:
        hold(connection, stale)
    with pytest.raises(ClaimLost), database.transaction() as connection:
        finish(connection, stale, SUCCESS)


def test_a_load_paused_just_before_its_commit_blocks_no_renewal_and_is_ended_by_its_release(queue, database_url):
    job, _ = queue.add(), queue.add(Tipo.META)
    paused, other = queue.claim(), queue.claim()
    with psycopg.connect(database_url) as connection:
        hold(connection, paused)
        finish(connection, paused, SUCCESS)
        assert queue.renew([paused, other]) == {paused.token, other.token}
        queue.release(paused, Setback.LAPSE)
        with pytest.raises(psycopg.OperationalError):
            connection.commit()
    assert queue.status(job) == Status.PENDENTE


def test_a_lease_from_before_the_server_started_says_so(queue):
    queue.add()
    queue.claim()
    queue.sql("UPDATE xls_processamento SET posse_ate = pg_postmaster_start_time()")
    assert [lapse.server_restarted for lapse in queue.lapsed()] == [True]


def test_the_outcome_is_stored_and_every_lote_that_holds_the_workbook_hears_of_it(queue, database, database_url):
    own, [job] = queue.receive(Tipo.META)
    sharing, _ = queue.receive(duplicates=[job])
    problem = Problem(gravidade=Gravidade.AVISO, codigo="x", mensagem="m", valor="a\0b\\u0000")
    outcome = Outcome(
        status=Status.SUCESSO, tabelas={"bi_meta": Counts(3, 2, 1)}, problemas=[problem], total_problemas=7
    )
    with psycopg.connect(database_url, autocommit=True) as listener:
        listener.execute("LISTEN xls_lote")
        claim = queue.claim()
        with database.transaction() as connection:
            finish(connection, claim, outcome)
        assert {heard.payload for heard in listener.notifies(timeout=30, stop_after=2)} == {str(own), str(sharing)}
    assert queue.sql(
        "SELECT status, linhas_efetivas, linhas_removidas, tempo_ms >= 0, total, problemas -> 0 ->> 'valor' "
        "FROM xls_processamento JOIN xls_diagnostico ON processamento_id = id"
    ) == [("SUCESSO", 5, 1, True, 7, "ab\\u0000")]


def test_the_log_tells_each_attempt_and_a_long_outage_once(queue):
    queue.add()
    for setback in (Setback.TIMEOUT, *[Setback.OUTAGE] * 5):
        queue.release(queue.claim(), setback)
    queue.abandon(queue.claim(), Outcome(status=Status.SUCESSO, log=["Aba 1 lida."]))
    [(log,)] = queue.sql("SELECT log_arquivo FROM xls_processamento")
    assert [line.lstrip("0123456789/: ") for line in log.splitlines()] == [
        "Tentativa 1 iniciada.",
        "Interrompido: a leitura passou do limite de tempo. O arquivo volta à fila.",
        "Tentativa 2 iniciada.",
        "Interrompido: um serviço ficou indisponível. O arquivo volta à fila, e a tentativa não conta.",
        "Aba 1 lida.",
        "Concluído: SUCESSO.",
    ]
