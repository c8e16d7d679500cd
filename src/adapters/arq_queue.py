"""Hints through arq. A job says only "there may be work", so losing any or all of them loses nothing."""

import asyncio
import logging
import threading
from collections.abc import Callable
from typing import Any

import msgspec
from arq import ArqRedis, Worker, func
from redis import Redis, RedisError
from redis.asyncio import ConnectionPool

from domain.errors import Unavailable

log = logging.getLogger(__name__)

QUEUE = "bi-comercial:queue"
BELL = "bi-comercial:bell"
"""A set of one member, so it does not grow while no worker listens."""
_HINT = "wake"
_TIMEOUTS: dict[str, Any] = {"socket_timeout": 2, "socket_connect_timeout": 2}
_CODEC: dict[str, Any] = {"job_serializer": msgspec.msgpack.encode, "job_deserializer": msgspec.msgpack.decode}


def _client(url: str) -> ArqRedis:
    return ArqRedis(ConnectionPool.from_url(url, **_TIMEOUTS), default_queue_name=QUEUE, **_CODEC)


def ping(url: str) -> None:
    try:
        with Redis.from_url(url, **_TIMEOUTS) as redis:
            redis.ping()
    except RedisError as error:
        raise Unavailable("Redis") from error


class ArqWaker:
    """Sends from a thread of its own, so no upload waits for Redis. Hints that pile up meanwhile become one."""

    def __init__(self, url: str) -> None:
        self._wanted = threading.Event()
        self._closed = False
        threading.Thread(target=lambda: asyncio.run(self._send(url)), daemon=True).start()

    def wake(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._closed = True
        self._wanted.set()

    async def _send(self, url: str) -> None:
        redis = _client(url)
        while self._wanted.wait() and not self._closed:
            self._wanted.clear()
            try:
                await redis.enqueue_job(_HINT)
                await redis.zadd(BELL, {"rung": 0})
            except RedisError, OSError:
                log.warning("hint lost; the workers' sweep will find the work", extra={"service": "Redis"})
        await redis.connection_pool.disconnect()


class _Listener(Worker):
    async def heart_beat(self) -> None:
        """arq calls this between polls. Waiting for the bell here, instead of sleeping, makes a hint instant."""
        await self.pool.bzpopmin(BELL, timeout=1)


class ArqHints:
    def __init__(self, url: str) -> None:
        self._url = url

    def listen(self, on_hint: Callable[[], None]) -> None:
        try:
            asyncio.run(self._listen(on_hint))
        except (RedisError, OSError) as error:
            raise Unavailable("Redis") from error

    async def _listen(self, on_hint: Callable[[], None]) -> None:
        async def wake(_context: dict[Any, Any]) -> None:
            on_hint()

        redis = _client(self._url)
        hint = func(wake, name=_HINT)  # type: ignore[arg-type]
        listener = _Listener(
            [hint], redis_pool=redis, queue_name=QUEUE, poll_delay=0, keep_result=0, handle_signals=False, **_CODEC
        )
        try:
            await listener.async_run()
        finally:
            # Hints under way meet the same outage, which asyncio would log as errors that nobody handled.
            await asyncio.gather(*listener.tasks.values(), return_exceptions=True)
            await redis.connection_pool.disconnect()
