"""Process logs: one JSON object a line on standard error, or plain columns on a terminal.

Code logs through the standard library, with fields in `extra`. Never log a URL: tokens travel in them.
"""

import logging
import sys

import structlog

# These log URLs, with Telegram's token or a share link's in them, or a line for every hint.
_QUIET = ("httpx", "httpcore", "urllib3", "uvicorn.access", "arq")


def configure() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                # As text: the richer tracebacks show local variables, secrets among them.
                structlog.processors.format_exc_info,
            ],
            processor=structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
            if sys.stderr.isatty()
            else structlog.processors.JSONRenderer(ensure_ascii=False, default=str),
        )
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _QUIET:
        logging.getLogger(name).setLevel(logging.ERROR)
