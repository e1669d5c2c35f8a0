"""Serves an application that the project exports, whether it speaks WSGI or ASGI."""

from __future__ import annotations

import asyncio
import inspect
import json
from functools import cache
from typing import Any
from urllib.parse import unquote

from ..exchanges import wsgi_request
from ..hooks import Function
from .invocation import LOOP, Invocation

Message = dict[str, Any]


@cache
def mounted(call: bytes) -> Function:
    """The application that the call gives, as WSGI."""
    app: Function = Invocation(json.loads(call)).run()
    is_asgi = inspect.iscoroutinefunction(app) or inspect.iscoroutinefunction(type(app).__call__)
    return _Bridge(app) if is_asgi else app


class _Bridge:
    def __init__(self, app: Function) -> None:
        self._app = app
        self._state: dict[str, Any] = {}
        LOOP.run_until_complete(self._start_up())

    def __call__(self, environ: dict[str, Any], start_response: Function) -> list[bytes]:
        method, url, headers = wsgi_request(environ)
        path, _, query = url.partition("?")
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        scope = {
            "type": "http",
            "http_version": "1.1",
            "scheme": "http",
            "method": method,
            "root_path": "",
            "path": unquote(path),
            "raw_path": path.encode(),
            "query_string": query.encode("latin-1"),
            "headers": [
                (name.lower().encode(), value.encode("latin-1"))
                for name, value in [*headers, ("content-length", str(len(body)))]
            ],
            "client": (environ["REMOTE_ADDR"], 0),
            "server": ("localhost", int(environ["SERVER_PORT"])),
        }
        chunks: list[bytes] = []

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                named = [(name.decode(), value.decode("latin-1")) for name, value in message.get("headers", [])]
                start_response(f"{message['status']} Status", named)
            chunks.append(bytes(message.get("body", b"")))

        LOOP.run_until_complete(self._run(scope, {"type": "http.request", "body": body}, send))
        return chunks

    async def _run(self, scope: Message, first: Message, send: Function) -> None:
        messages: asyncio.Queue[Message] = asyncio.Queue()
        messages.put_nowait(first)
        await self._app({"asgi": {"version": "3.0"}, "state": self._state, **scope}, messages.get, send)

    async def _start_up(self) -> None:
        """An application that knows no lifespan ends its task instead of answering."""
        answers: asyncio.Queue[Message] = asyncio.Queue()
        self._lifespan = LOOP.create_task(self._run({"type": "lifespan"}, {"type": "lifespan.startup"}, answers.put))
        await asyncio.wait([self._lifespan, LOOP.create_task(answers.get())], return_when=asyncio.FIRST_COMPLETED)
