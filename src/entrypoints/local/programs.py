"""PostgreSQL, Redis and Garage from conda-forge, installed once for each user."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import rattler  # Slow to import, and absent from the production image.

from entrypoints.local.daemon import LocalError

PACKAGES = ("postgresql 18.*", "redis-server 8.*", "garage 2.2.*")


def installed() -> Path:
    """Returns the folder of the executables, after installing them if nobody has."""
    # PostgreSQL refuses to run as root, and no other user can reach into root's home.
    caches = "/var/cache" if os.geteuid() == 0 else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    cache = Path(caches, "bi-comercial")
    prefix = cache / f"programs-{hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                print(f"Instalando PostgreSQL, Redis e Garage em {prefix} (só desta vez)…", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(prefix))
                complete.touch()
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install(prefix: Path) -> None:
    with TemporaryDirectory(dir=prefix.parent) as downloads:
        try:
            records = await rattler.solve(
                ["conda-forge"],
                PACKAGES,
                gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, prefix, Path(downloads, "packages"), show_progress=sys.stderr.isatty())
        except Exception as error:  # Its errors have no narrower common base.
            raise LocalError(f"Não foi possível instalar a partir do conda-forge. Confira a rede.\n{error}") from error
