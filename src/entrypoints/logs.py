"""Process logs: one JSON object a line, on standard error.

Code logs through the standard library, with fields in `extra`. Never log a URL: tokens travel in them.
"""

import logging
import threading

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.msgspec import MsgspecFormatter

# These log URLs, with Telegram's token or a share link's in them, or a line for every hint.
_QUIET = ("httpx", "httpcore", "urllib3", "uvicorn.access", "arq")

_FORMATTER = MsgspecFormatter(
    ["levelname", "name", "process", "message"],
    rename_fields={"levelname": "level", "name": "logger", "process": "pid"},
    reserved_attrs=[*RESERVED_ATTRS, "color_message"],
    timestamp=True,
)


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_FORMATTER)
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    threading.excepthook = lambda died: logging.error("thread failed", exc_info=died.exc_value)
    for name in _QUIET:
        logging.getLogger(name).setLevel(logging.ERROR)


def label(fields: dict[str, object]) -> None:
    """Puts these on every line from now on: for a process that does one job at a time."""
    _FORMATTER.static_fields = fields
