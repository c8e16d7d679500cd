"""`bi-comercial serve`."""

import signal
import sys

import click


@click.command()
def serve() -> None:
    """Run the API and the screens. Migrates first."""
    # uvicorn takes the signal while it runs, and raises it again once it has stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    from entrypoints import logs
    from entrypoints.container import build_async
    from entrypoints.container.startup import prepare
    from entrypoints.settings import Settings
    from entrypoints.web.app import create_app
    from entrypoints.web.server import Server, check_address

    settings = Settings.from_env()
    check_address(settings.host, settings.port)
    logs.configure()
    prepare(settings)
    Server(create_app(build_async(settings)), settings.host, settings.port).run()
