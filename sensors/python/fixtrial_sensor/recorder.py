"""Writes down the requests that the project's tests send to it, and its replies."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from .exchanges import MAX_BODY, note, wsgi_request
from .hooks import Function, hook

# Frameworks, where every way of testing them passes.
WSGI_METHODS = ["flask.app:Flask.wsgi_app", "bottle:Bottle.wsgi", "falcon.app:App.__call__"]
ASGI_METHODS = [
    "starlette.applications:Starlette.__call__",
    "quart.app:Quart.__call__",
    "litestar.app:Litestar.__call__",
    "falcon.asgi.app:App.__call__",
]
# In an environ or a scope that an outer hook records already.
SEEN = "fixtrial.seen"


def install() -> None:
    for target in WSGI_METHODS:
        hook(target, lambda serve, app, *args: _serve_wsgi(partial(serve, app), *args))
    for target in ASGI_METHODS:
        hook(target, lambda serve, app, *args: _serve_asgi(partial(serve, app), *args))
    # Test clients, which are given an application of any framework.
    hook("werkzeug.test:run_wsgi_app", lambda run, app, *args, **more: run(partial(_serve_wsgi, app), *args, **more))
    for target in ("webob.request:BaseRequest.call_application", "httpx:WSGITransport.__init__"):
        hook(target, partial(_given_application, _serve_wsgi))
    for target in ("httpx:ASGITransport.__init__", "starlette.testclient:_TestClientTransport.__init__"):
        hook(target, partial(_given_application, _serve_asgi))
    # Tests that start a real server.
    hook("http.client:HTTPConnection.send", _send)
    hook("http.client:HTTPConnection.getresponse", _get_response)


def _given_application(serve: Function, run: Function, owner: object, /, app: object, *args: Any, **more: Any) -> Any:
    return run(owner, partial(serve, app), *args, **more)


def _serve_wsgi(app: Function, environ: dict[str, Any], start_response: Function) -> Any:
    if SEEN in environ:
        return app(environ, start_response)
    request = wsgi_request(environ)
    length = int(environ.get("CONTENT_LENGTH") or 0)
    body = environ["wsgi.input"].read(length) if length > 0 else b""
    environ.update({SEEN: True, **({"wsgi.input": io.BytesIO(body)} if body else {})})
    started: list[Any] = []

    def start(status: str, headers: object, *rest: object) -> object:
        started[:] = int(status[:3]), headers
        return start_response(status, headers, *rest)

    def relay(chunks: Iterable[bytes]) -> Iterator[bytes]:
        # A test that looks only at the status never reads the body, so the first chunk has to stand for all.
        try:
            rest = iter(chunks)
            first = next(rest, b"")
            note(*request, body, started[0], started[1], first)
            yield first
            yield from rest
        finally:
            getattr(chunks, "close", lambda: None)()

    return relay(app(environ, start))


async def _serve_asgi(app: Function, scope: dict[str, Any], receive: Function, send: Function) -> None:
    if scope["type"] != "http" or SEEN in scope:
        await app(scope, receive, send)
        return
    scope[SEEN] = True
    path = (scope.get("raw_path") or quote(scope["path"]).encode()).partition(b"?")[0]
    url = (path + b"?" + scope.get("query_string", b"")).decode("latin-1")
    headers = _decoded(scope["headers"])
    body, text = bytearray(), bytearray()
    start: dict[str, Any] = {"status": 500}

    async def receiving() -> object:
        message = await receive()
        body.extend(message.get("body", b""))
        return message

    async def sending(message: dict[str, Any]) -> None:
        if message["type"] == "http.response.start":
            start.update(message)
        text.extend(message.get("body", b""))
        await send(message)

    try:
        await app(scope, receiving, sending)
    finally:
        reply = _decoded(start.get("headers", []))
        note(scope["method"], url, headers, bytes(body), start["status"], reply, bytes(text))


def _decoded(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]


def _send(send: Function, connection: Any, data: object) -> object:
    if isinstance(data, bytes):
        vars(connection).setdefault(SEEN, bytearray()).extend(data[:MAX_BODY])
    return send(connection, data)


def _get_response(get_response: Function, connection: Any) -> object:
    head, _, body = bytes(vars(connection).pop(SEEN, b"")).partition(b"\r\n\r\n")
    response = get_response(connection)
    if head and connection.host in ("127.0.0.1", "localhost", "::1"):
        first, *lines = head.decode("latin-1").split("\r\n")
        method, url, _version = first.split(" ", 2)
        headers = [(name, value) for name, _, value in (line.partition(": ") for line in lines)]
        text = response.peek(MAX_BODY) if response.length else b""
        note(method, url, headers, body, response.status, response.getheaders(), text)
    return response
