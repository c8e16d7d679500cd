"""`bi-comercial serve`."""

import signal
import sys

import click

lazy from entrypoints import logs
lazy from entrypoints.container import build_async
lazy from entrypoints.container.startup import prepare
lazy from entrypoints.settings import Settings
lazy from entrypoints.web.app import create_app
lazy from entrypoints.web.server import Server, check_address


@click.command()
def serve() -> None:
    """Run the API and the screens. Migrates first."""
    # uvicorn takes the signal while it runs, and raises it again once it has stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    settings = Settings.from_env()
    check_address(settings.host, settings.port)
    logs.configure()
    prepare(settings)
    Server(create_app(build_async(settings)), settings.host, settings.port).run()
