"""A file that is made while it is sent."""

import asyncio
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send

from entrypoints.web.replies import attachment

STALL_SECONDS = 60.0


class Download(ASGIResponse):
    """Unlike Litestar's `Stream`, it closes its source when the client leaves or stalls, and it waits for the first
    chunk before it commits to a 200.

    A download that is cut short never gets its closing chunk, so the client sees a broken transfer.
    """

    __slots__ = ("_abandoned", "_chunks")
    _should_set_content_length = False

    def __init__(self, chunks: Generator[bytes], abandoned: Event, *, name: str, media_type: str) -> None:
        super().__init__(media_type=media_type, headers=attachment(name))
        self._chunks = chunks
        self._abandoned = abandoned

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Its own thread: a long export takes none from other requests, and `close` waits for a running `next`.
        thread = ThreadPoolExecutor(1, "download")
        watcher = asyncio.create_task(self._watch(receive))
        try:
            chunk = await self._next(thread)
            await self.start_response(send)
            with suppress(TimeoutError):
                while chunk is not None and not self._abandoned.is_set():
                    async with asyncio.timeout(STALL_SECONDS):
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
                    chunk = await self._next(thread)
            if chunk is None and not self._abandoned.is_set():
                await send({"type": "http.response.body", "body": b"", "more_body": False})
        finally:
            watcher.cancel()
            self._abandoned.set()
            thread.submit(self._chunks.close)
            thread.shutdown(wait=False)

    async def _next(self, thread: ThreadPoolExecutor) -> bytes | None:
        return await asyncio.wrap_future(thread.submit(lambda: next(self._chunks, None)))

    async def _watch(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._abandoned.set()
