"""Makes the program's output hold what its own code logs, so that one search of the output covers it."""

from __future__ import annotations

import os
from typing import Any

from .hooks import Function, hook

# These repeat each URL with its secrets, and they are the development server's doing, not the project's.
ACCESS_LOGS = ("werkzeug", "uvicorn.access", "django.server", "hypercorn.access", "aiohttp.access")


def install() -> None:
    hook("logging:FileHandler.emit", _repeat)
    hook("logging:Logger.handle", lambda handle, logger, record: logger.name in ACCESS_LOGS or handle(logger, record))
    hook("http.server:BaseHTTPRequestHandler.log_request", lambda *_: None)


def _repeat(emit: Function, handler: Any, record: object) -> None:
    emit(handler, record)
    os.write(2, f"{handler.format(record)}\n".encode(errors="replace"))
