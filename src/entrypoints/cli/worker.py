"""`bi-comercial worker`."""

import signal
import sys
from contextlib import closing

import click


@click.command()
def worker() -> None:
    """Load the workbooks that are waiting. Migrates first."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    from entrypoints import logs
    from entrypoints.container import build
    from entrypoints.container.startup import prepare
    from entrypoints.settings import Settings
    from entrypoints.worker import work

    settings = Settings.from_env()
    logs.configure()
    prepare(settings)
    with closing(build(settings)) as container:
        work(container)
