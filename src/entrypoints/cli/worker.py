"""`bi-comercial worker`."""

import signal
import sys
from contextlib import closing

import click

lazy from entrypoints import logs
lazy from entrypoints.container import build
lazy from entrypoints.container.startup import prepare
lazy from entrypoints.settings import Settings
lazy from entrypoints.worker import work


@click.command()
def worker() -> None:
    """Load the workbooks that are waiting. Migrates first."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    settings = Settings.from_env()
    logs.configure()
    prepare(settings)
    with closing(build(settings)) as container:
        work(container)
