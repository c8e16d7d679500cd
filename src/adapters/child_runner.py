"""Runs each load in a warm child process, which may be killed without hurting anything else.

A task goes in and an outcome comes out; the rows never cross. `ChildRunner` is the parent's end of the pipe,
and `serve` the child's.
"""

import gc
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle
from typing import IO

import msgspec
import psutil

from domain.attempts import Interrupted, Setback, failure
from domain.errors import ClaimLost, Unavailable
from domain.job import Claim, Outcome
from domain.tipo import TipoArquivo

log = logging.getLogger(__name__)

TICK = 0.025
"""Seconds between looks at a busy child. Its reply is seen at once."""

LONGEST_PAUSE = 5.0
LONGEST_START = 120.0

WAITING_REHEARSALS = 8
"""Each holds one of the API's threads, so further ones are refused."""

_TASK = msgspec.msgpack.Decoder(Claim | TipoArquivo)
_REPLY = msgspec.msgpack.Decoder(Outcome | Setback)


class Caps(msgspec.Struct, frozen=True):
    memory_bytes: int
    """Resident memory. A cap on address space would count what threads reserve and never touch."""
    seconds: float


class _Child:
    def __init__(self, command: Sequence[str], caps: Caps) -> None:
        self._caps = caps
        self._ready = False
        self._pipe, theirs = Pipe()
        with theirs:
            # In a group of its own, Ctrl-C does not reach it, and the system ends it if it is orphaned while paused.
            self._popen = subprocess.Popen(
                [*command, str(theirs.fileno())], stdin=subprocess.PIPE, pass_fds=[theirs.fileno()], process_group=0
            )
        self._process = psutil.Process(self._popen.pid)

    def fit(self) -> bool:
        """What a large workbook left behind must not count against the next one."""
        return (
            self._popen.poll() is None
            and self._process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
            and (not self._ready or self._process.memory_info().rss < self._caps.memory_bytes / 2)
        )

    def ask(
        self, task: Claim | TipoArquivo, file: IO[bytes] | None, cancelled: Callable[[], Setback | None]
    ) -> Outcome:
        try:
            if not self._ready:
                self._receive(Caps(sys.maxsize, LONGEST_START), cancelled)
                self._ready = True
            self._pipe.send_bytes(msgspec.msgpack.encode(task))
            if file:
                send_handle(self._pipe, file.fileno(), self._popen.pid)
        except Interrupted, OSError:
            # It never saw the workbook.
            self.kill()
            raise Interrupted(cancelled() or Setback.OUTAGE) from None
        reply: Outcome | Setback = _REPLY.decode(self._receive(self._caps, cancelled))
        if isinstance(reply, Setback):
            raise Interrupted(reply)
        return reply

    def kill(self) -> None:
        with self._pipe, self._popen:
            self._popen.kill()

    def _receive(self, caps: Caps, cancelled: Callable[[], Setback | None]) -> bytes:
        started = moving = time.monotonic()
        setback = None
        try:
            while not setback:
                if self._pipe.poll(TICK):
                    return self._pipe.recv_bytes()
                now = time.monotonic()
                if self._process.status() != psutil.STATUS_STOPPED:
                    moving = now
                breaches = {
                    Setback.MEMORY: self._process.memory_info().rss > caps.memory_bytes,
                    Setback.TIMEOUT: now - started > caps.seconds,
                    Setback.LAPSE: now - moving > LONGEST_PAUSE,
                }
                setback = cancelled() or next((cause for cause, breached in breaches.items() if breached), None)
        except EOFError, OSError, psutil.Error:
            setback = Setback.CRASH
        self.kill()
        raise Interrupted(setback)


class ChildRunner:
    """`command` must call `serve`. Children start when they are first needed, or when `warm` is called."""

    def __init__(self, command: Sequence[str], slots: int, caps: Caps) -> None:
        self._command = command
        self._caps = caps
        self._slots = slots
        self._free = threading.Semaphore(slots)
        self._admitted = threading.Semaphore(slots + WAITING_REHEARSALS)
        self._lock = threading.Lock()
        self._idle: deque[_Child] = deque()
        self._busy = 0

    def run(self, claim: Claim, cancelled: Callable[[], Setback | None]) -> Outcome:
        with self._child() as child:
            return child.ask(claim, None, cancelled)

    def rehearse(self, tipo: TipoArquivo, content: IO[bytes]) -> Outcome:
        if not self._admitted.acquire(blocking=False):
            raise Unavailable("dry run")
        try:
            with self._child() as child, tempfile.TemporaryFile() as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.seek(0)
                return child.ask(tipo, file, lambda: None)
        except Interrupted as interrupted:
            if interrupted.setback.is_attempt:
                return failure(interrupted.setback)
            raise Unavailable("dry run") from None
        finally:
            self._admitted.release()

    def warm(self) -> None:
        """Starts a child if a slot lacks one. One at a time, so that the first is ready soon."""
        with self._lock:
            self._bury()
            if len(self._idle) + self._busy < self._slots:
                self._idle.appendleft(_Child(self._command, self._caps))

    def close(self) -> None:
        with self._lock:
            self._slots = 0
            while self._idle:
                self._idle.pop().kill()

    @contextmanager
    def _child(self) -> Iterator[_Child]:
        """The one that worked last, whose caches are warmest."""
        with self._free:
            with self._lock:
                self._bury()
                child = self._idle.pop() if self._idle else _Child(self._command, self._caps)
                self._busy += 1
            try:
                yield child
            finally:
                with self._lock:
                    self._busy -= 1
                    self._idle.append(child)

    def _bury(self) -> None:
        for child in [child for child in self._idle if not child.fit()]:
            self._idle.remove(child)
            child.kill()


def serve(run: Callable[[Claim], Outcome], rehearse: Callable[[TipoArquivo, IO[bytes]], Outcome]) -> None:
    """The child's life. It ends only with its parent, which decides what a `SIGTERM` to both of them means."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    pipe = Connection(int(sys.argv[-1]))

    def work(task: Claim | TipoArquivo) -> Outcome:
        if isinstance(task, Claim):
            return run(task)
        with os.fdopen(recv_handle(pipe), "rb") as content:
            return rehearse(task, content)

    # A load makes millions of objects and almost no cycles: the collector runs between loads.
    gc.disable()
    gc.freeze()
    with suppress(EOFError, ConnectionError):
        pipe.send_bytes(b"ready")
        while True:
            pipe.send_bytes(msgspec.msgpack.encode(_attempt(work, _TASK.decode(pipe.recv_bytes()))))
            gc.collect()


def _attempt(work: Callable[[Claim | TipoArquivo], Outcome], task: Claim | TipoArquivo) -> Outcome | Setback:
    try:
        return work(task)
    except Interrupted as interrupted:
        return interrupted.setback
    except Unavailable as error:
        log.warning("service unavailable", extra={"service": str(error)})
        return Setback.OUTAGE
    except ClaimLost:
        return Setback.LAPSE
    except Exception:
        log.exception("load failed")
        return Setback.CRASH


def _die_with_parent() -> None:
    """Nothing is ever written to standard input: the read returns when the parent's end is closed."""
    os.read(0, 1)
    os._exit(1)
