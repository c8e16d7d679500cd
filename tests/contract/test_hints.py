import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest
import redis

from adapters.arq_queue import QUEUE, ArqHints, ArqWaker, ping
from domain.errors import Unavailable
from tests.support.waiting import eventually


@pytest.fixture
def waker(env):
    with closing(ArqWaker(env["REDIS_URL"])) as waker:
        yield waker


def test_a_hint_is_msgpack_and_not_pickle(env, waker):
    waker.wake()
    with redis.Redis.from_url(env["REDIS_URL"]) as client:
        [job] = eventually(lambda: client.zrange(QUEUE, 0, -1))
        assert msgspec.msgpack.decode(client.get(b"arq:job:" + job))["f"] == "wake"


@pytest.mark.parametrize("fault", ["killed", "paused"])
def test_hints_arrive_until_redis_is_lost_and_again_once_it_is_back(env, services, waker, fault):
    url, heard = env["REDIS_URL"], threading.Event()
    with ThreadPoolExecutor(2) as threads:
        for _ in range(2):
            heard.clear()
            listening = threads.submit(ArqHints(url).listen, heard.set)
            eventually(lambda: waker.wake() or heard.is_set())
            with getattr(services.redis, fault)():
                waker.wake()
                pinging = threads.submit(ping, url)
                assert isinstance(listening.exception(30), Unavailable)
                assert isinstance(pinging.exception(30), Unavailable)
