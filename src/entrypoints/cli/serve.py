"""`bi-comercial serve`."""

import signal
import sys

import click

GRACE_S = 20
"""How long requests under way may take to finish after `SIGTERM`."""


@click.command()
def serve() -> None:
    """Run the API and the screens. Migrates first."""
    # uvicorn takes the signal while it runs, and raises it again once it has stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    import uvicorn

    from entrypoints import logs
    from entrypoints.container import build_async
    from entrypoints.container.startup import prepare
    from entrypoints.settings import Settings
    from entrypoints.web.app import create_app

    settings = Settings.from_env()
    logs.configure()
    prepare(settings)
    uvicorn.run(
        create_app(build_async(settings)),
        host=settings.host,
        port=settings.port,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_S,
    )
