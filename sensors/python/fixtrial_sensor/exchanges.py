"""One request of the project's tests with its reply, in the form that the oracle replays."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any
from urllib.parse import quote

from .report import may_report, report

MAX_EXCHANGES = 400
MAX_BODY = 32_768

Headers = Iterable[tuple[str, str]]

_initial_environment = dict(os.environ)
_numbers = count()


def note(method: str, url: str, headers: Headers, body: bytes, status: int, reply: Headers, text: bytes) -> None:
    if next(_numbers) == 0:
        changed = {name: value for name, value in os.environ.items() if _initial_environment.get(name) != value}
        report("environment", variables=changed)
    if may_report("exchange", MAX_EXCHANGES):
        binary = "\ufffd" in _text(body)
        sent = body[:MAX_BODY].decode("latin-1") if binary else _text(body)
        request = {"method": method, "url": url, "headers": _joined(headers), "body": sent, "binary": binary}
        answer = {"status": status, "headers": _joined(reply), "text": _text(text)}
        report("exchange", process=os.getpid(), **request, reply=answer)


def wsgi_request(environ: Mapping[str, Any]) -> tuple[str, str, list[tuple[str, str]]]:
    """The method, URL and headers."""
    path = quote((environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", "")).encode("latin-1", "replace"))
    headers = [
        (name.removeprefix("HTTP_").replace("_", "-"), str(value))
        for name, value in environ.items()
        if value and (name.startswith("HTTP_") or name == "CONTENT_TYPE")
    ]
    return environ.get("REQUEST_METHOD", "GET"), f"{path}?{environ.get('QUERY_STRING', '')}", headers


def _text(body: bytes) -> str:
    return body[:MAX_BODY].decode(errors="replace")


def _joined(headers: Headers) -> dict[str, str]:
    joined: dict[str, str] = {}
    for name, value in headers:
        joined[name.lower()] = f"{joined[name.lower()]}\n{value}" if name.lower() in joined else value
    return joined
