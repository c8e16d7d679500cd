"""How `send` finds this user's running `up`: a note that stays locked for as long as its writer lives."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec


class Instance(msgspec.Struct, frozen=True):
    url: str
    token: str
    folder: str


@contextmanager
def announced(instance: Instance) -> Iterator[None]:
    _notes().mkdir(mode=0o700, parents=True, exist_ok=True)
    path = _notes() / f"{os.getpid()}.json"
    draft = path.with_suffix(".new")
    with draft.open("wb", buffering=0) as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        note.write(msgspec.json.encode(instance))
        draft.replace(path)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def instances() -> Iterator[Instance]:
    for path in sorted(_notes().glob("*.json")):
        try:
            with path.open("rb") as note:
                content = note.read()
                fcntl.flock(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
                path.unlink()  # Its writer was killed.
        except BlockingIOError:
            yield msgspec.json.decode(content, type=Instance)
        except FileNotFoundError:
            continue


def _notes() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "bi-comercial"
