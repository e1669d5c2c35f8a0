"""Makes the program's output hold what its own code logs, so that one search of the output covers it."""

from __future__ import annotations

import os
from importlib import import_module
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
    handlers = [handler for each in chain for handler in each.handlers if type(handler).__name__ != "NullHandler"]
    # The root has a level from the start.
    return not handlers and not any(each.level for each in chain[:-1])


def _show_own(call: Function, logger: Any, record: Any) -> None:
    if not _is_unset(logger):
        call(logger, record)
    elif not any(part in record.pathname for part in NOT_DATA):
        _show(import_module("logging").Formatter(), record)


def _repeat(emit: Function, handler: Any, record: object) -> None:
    emit(handler, record)
    _show(handler, record)


def _show(formatter: Any, record: object) -> None:
    os.write(2, f"{formatter.format(record)}\n".encode(errors="replace"))
