"""Makes the program's output hold what its own code logs, so that one search of the output covers it."""

from __future__ import annotations

import os
from typing import Any

from .files import NOT_DATA
from .hooks import Function, hook

# These repeat each URL with its secrets, and they are the development server's doing, not the project's.
ACCESS_LOGS = ("werkzeug", "uvicorn.access", "django.server", "hypercorn.access", "aiohttp.access")


def install() -> None:
    hook("logging:FileHandler.emit", _repeat)
    hook("logging:Logger.handle", lambda handle, logger, record: logger.name in ACCESS_LOGS or handle(logger, record))
    hook("http.server:BaseHTTPRequestHandler.log_request", lambda *_: None)
    if "FIXTRIAL_UNIT" in os.environ:
        hook("logging:Logger.isEnabledFor", lambda test, logger, level: _is_unset(logger) or test(logger, level))
        hook("logging:Logger.callHandlers", _show_own)


def _is_unset(logger: Any) -> bool:
    """A library leaves levels and handlers to its user, who may well show every record."""
    chain = [logger]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    return all(type(handler).__name__ == "NullHandler" for each in chain for handler in each.handlers)


def _show_own(call: Function, logger: Any, record: Any) -> None:
    if not _is_unset(logger):
        call(logger, record)
    elif not any(part in record.pathname for part in NOT_DATA):
        os.write(2, f"{record.getMessage()}\n".encode(errors="replace"))


def _repeat(emit: Function, handler: Any, record: object) -> None:
    emit(handler, record)
    os.write(2, f"{handler.format(record)}\n".encode(errors="replace"))
