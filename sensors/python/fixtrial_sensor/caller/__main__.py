"""Serves one request at a time on the main thread, where libraries expect to run."""

from __future__ import annotations

import json
from base64 import b64decode
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

from ..hooks import Function
from ..values import plain_value
from .callables import callables_of
from .invocation import Invocation, Missing
from .mount import mounted


def answer_call(call: dict[str, Any], describe: bool) -> dict[str, Any]:
    blank: dict[str, Any] = {"value": None, "error": "", "writable": False, "callables": []}
    invocation = Invocation(call)
    try:
        result = invocation.run()
        value = plain_value(invocation.answer(result))
    # A library's wish to exit belongs to the call, and must not end the caller.
    except BaseException as error:
        ending = "missing" if isinstance(error, Missing) else "threw"
        return {**blank, "ending": ending, "error": f"{type(error).__name__}: {error}"}
    return {**blank, "ending": "returned", "value": value, "callables": callables_of(result) if describe else []}


def serve(environ: dict[str, Any], start_response: Function) -> Any:
    if asked := environ.get("HTTP_X_FIXTRIAL_CALL"):
        call = json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
        result = answer_call(call, asked == "describe")
        start_response("200 OK", [])
        return [json.dumps(result).encode()]
    if mount := environ.pop("HTTP_X_FIXTRIAL_MOUNT", None):
        return mounted(b64decode(mount))(environ, start_response)
    start_response("404 Not Found", [])
    return []


class QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        """Only the project's own output is evidence."""


make_server("127.0.0.1", 0, serve, handler_class=QuietHandler).serve_forever()
