"""Whether an upload could be accepted now, and how each service is."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec import Struct

from application.archive import Archive
from domain.errors import Unavailable

State = Literal["ok", "indisponivel", "desativado"]

type Ping = Callable[[], None]
"""Raises `Unavailable` within seconds."""


class Readiness(Struct, frozen=True):
    pronto: bool
    dependencias: dict[str, State]


class CheckReadiness:
    def __init__(self, postgres: Ping, redis: Ping, archive: Archive) -> None:
        self._probes: dict[str, Callable[[], bool | None]] = {
            "postgres": lambda: _answers(postgres),
            "redis": lambda: _answers(redis),
            "garage": archive.garage_is_up,
        }
        self._needed = ["postgres", "garage"] if archive.needs_garage else ["postgres"]

    def __call__(self) -> Readiness:
        with ThreadPoolExecutor(len(self._probes)) as threads:
            up = dict(zip(self._probes, threads.map(lambda probe: probe(), self._probes.values()), strict=True))
        states: dict[bool | None, State] = {True: "ok", False: "indisponivel", None: "desativado"}
        return Readiness(all(up[name] for name in self._needed), {name: states[up[name]] for name in up})


def _answers(ping: Ping) -> bool:
    try:
        ping()
    except Unavailable:
        return False
    return True
