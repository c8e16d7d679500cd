"""PostgreSQL, Redis and Garage on loopback, with all their state in one folder."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from entrypoints.local import ports, programs
from entrypoints.local.daemon import LocalError
from entrypoints.local.garage import REGION, Garage
from entrypoints.local.postgres import DATABASE, Postgres
from entrypoints.local.redis import Redis

BUCKET = "vantroba"


class Identity(msgspec.Struct):
    """Kept between runs, so that a copy of the variables stays good."""

    ports: dict[str, int] = {}
    token: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))
    postgres_password: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))
    redis_password: str = msgspec.field(default_factory=lambda: secrets.token_hex(24))
    garage_rpc_secret: str = msgspec.field(default_factory=lambda: secrets.token_hex(32))
    garage_access_key: str = msgspec.field(default_factory=lambda: "GK" + secrets.token_hex(12))
    garage_secret_key: str = msgspec.field(default_factory=lambda: secrets.token_hex(32))


@dataclass
class Services:
    postgres: Postgres
    redis: Redis
    garage: Garage
    token: str

    def variables(self, database: str = DATABASE, redis_database: int = 0, bucket: str = BUCKET) -> dict[str, str]:
        """All that `serve` and `worker` need."""
        return {
            "BI_COMERCIAL_XLS_API_TOKEN": self.token,
            "DATASOURCES_DEFAULT_URL": self.postgres.url(database),
            "REDIS_URL": self.redis.url(redis_database),
            "GARAGE_ENDPOINT": self.garage.endpoint,
            "GARAGE_REGION": REGION,
            "GARAGE_BUCKET": bucket,
            "GARAGE_ACCESS_KEY": self.garage.access_key,
            "GARAGE_SECRET_KEY": self.garage.secret_key,
        }


@contextmanager
def running(folder: Path) -> Iterator[Services]:
    """Installs and sets up whatever is missing, and stops all three on the way out. It does not migrate."""
    folder = folder.resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            fcntl.flock(held.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LocalError(f"{folder} já está em uso por outro `up`. Pare-o, ou use outra pasta (--data).") from None
        binaries = programs.installed()
        me = _identity(folder / "identity.json", held)
        keys = me.garage_rpc_secret, me.garage_access_key, me.garage_secret_key
        services = Services(
            Postgres(binaries, folder, me.ports["postgres"], me.postgres_password),
            Redis(binaries, folder, me.ports["redis"], me.redis_password),
            Garage(binaries, folder, me.ports["garage"], me.ports["garage_rpc"], *keys),
            me.token,
        )
        daemons = services.postgres, services.redis, services.garage
        for daemon in daemons:
            held.callback(daemon.stop)
            daemon.spawn()
        for daemon in daemons:
            daemon.start()
        services.garage.set_up()
        services.garage.provide_bucket(BUCKET)
        yield services


def write_private(path: Path, content: bytes) -> None:
    """Readers see all of it or none, and only its owner is one."""
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_bytes(content)
    draft.replace(path)


def _identity(path: Path, held: ExitStack) -> Identity:
    identity = msgspec.json.decode(path.read_bytes(), type=Identity) if path.exists() else Identity()
    for name in ("postgres", "redis", "garage", "garage_rpc"):
        identity.ports[name] = ports.reserve(held, identity.ports.get(name))
    write_private(path, msgspec.json.encode(identity))
    return identity
