"""A loopback server through which the oracle calls the project's modules and has their handlers served."""

from __future__ import annotations

import json
from typing import Any

from ..hooks import Function
from ..values import plain_value
from .callables import callables_of
from .hosts import kind_of_host
from .invocation import Invocation, Missing
from .loader import failures
from .server import serve_forever, serve_wsgi


def answer_call(call: dict[str, Any], purpose: str) -> dict[str, Any]:
    blank: dict[str, Any] = {"value": None, "error": "", "writable": False, "callables": []}
    invocation = Invocation(call)
    try:
        result = invocation.run()
        if purpose == "serve":
            served = invocation.application or result
            host = kind_of_host(served)
            if not host:
                raise Missing("It does not answer requests")
            return {**blank, "ending": "returned", "port": host.serve(served)}
        value = plain_value(invocation.answer(result))
        blank["arguments"] = plain_value(invocation.changeable())
        callables = callables_of(result) if purpose == "describe" else []
    # A library's wish to exit belongs to the call, and must not end the caller.
    except BaseException as error:
        ending = "missing" if isinstance(error, Missing) else "threw"
        return {**blank, "ending": ending, "error": f"{type(error).__name__}: {error}"}
    return {
        **blank,
        "ending": "returned",
        "value": value,
        "callables": callables,
        "listens": bool(invocation.application),
    }


def serve(environ: dict[str, Any], start_response: Function) -> Any:
    purpose = environ.get("HTTP_X_FIXTRIAL_CALL")
    if not purpose:
        start_response("404 Not Found", [])
        return []
    result = answer_call(json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))), purpose)
    loading = {} if purpose == "run" else {"failures": failures}
    start_response("200 OK", [])
    return [json.dumps({**result, **loading}).encode()]


serve_wsgi(serve)
serve_forever()
