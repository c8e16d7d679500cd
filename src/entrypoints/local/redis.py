"""A private Redis. It keeps nothing, as it only wakes workers."""

from pathlib import Path

from entrypoints.local.daemon import Daemon
from entrypoints.local.ports import HOST, listening


class Redis(Daemon):
    def __init__(self, programs: Path, folder: Path, port: int, password: str) -> None:
        self.port = port
        self._password = password
        config = folder / "redis.conf"
        config.touch(mode=0o600)
        config.write_text(f'bind {HOST}\nport {port}\nrequirepass {password}\nsave ""\nlocale-collate C\n')
        super().__init__(
            "Redis",
            [programs / "redis-server", config],
            folder / "redis.log",
            ready=lambda: listening(port),
            options={"cwd": folder},
        )

    def url(self, database: int = 0) -> str:
        return f"redis://:{self._password}@{HOST}:{self.port}/{database}"
