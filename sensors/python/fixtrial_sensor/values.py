"""Values as JSON. None of the program's properties or conversions run, so watching changes nothing."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterator, Sized
from itertools import islice
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

MAX_DEPTH = 5
MAX_ENTRIES = 100
MAX_NODES = 2000
MAX_BYTES = 65_536
# Values of these modules say all in their text, which has no address in it.
SELF_DESCRIBING = {"datetime", "decimal", "uuid", "ipaddress", "fractions", "yarl"}
# Requests, sockets and sessions lead to the whole process.
OPAQUE = {"socket", "threading", "asyncio", "logging", "flask", "sqlalchemy", "jinja2", "unittest", "_pytest"}


def name_of_stand_in(value: object) -> str | None:
    try:
        return str(object.__getattribute__(value, "_stands_for"))
    except AttributeError:
        return None


def plain_value(root: object) -> Any:
    seen: dict[int, object] = {}

    def convert(value: Any, depth: int) -> Any:
        # Not `isinstance`, which asks a lazy object for its class and so evaluates it.
        kind = type(value)
        if value is None or kind is bool:
            return value
        if name := name_of_stand_in(value):
            return {"$fixtrial": "stand-in", "name": name}
        if issubclass(kind, str):
            return str.__str__(value)
        if issubclass(kind, (int, float)):
            return value if abs(value) < 2**53 and math.isfinite(value) else "a huge number"
        if issubclass(kind, (bytes, bytearray)):
            return value[:MAX_BYTES].decode(errors="replace")
        if issubclass(kind, (FunctionType, MethodType)):
            return {"$fixtrial": "callback"}
        if kind is re.Pattern:
            return {"$fixtrial": "pattern", "text": convert(value.pattern, depth)}
        package = str(kind.__module__).partition(".")[0]
        if issubclass(kind, PurePath) or package in SELF_DESCRIBING:
            return str(value)
        if id(value) in seen:
            return None
        if depth > MAX_DEPTH or len(seen) > MAX_NODES:
            return {"$fixtrial": "cut"}
        seen[id(value)] = value
        if issubclass(kind, (io.StringIO, io.BytesIO)):
            return None if value.closed else convert(value.getvalue(), depth)
        if issubclass(kind, BaseException):
            return [kind.__name__, *(convert(part, depth + 1) for part in value.args)]
        if issubclass(kind, (set, frozenset)):
            return sorted((convert(item, depth + 1) for item in islice(value, MAX_ENTRIES)), key=repr) + _rest(value)
        if issubclass(kind, (list, tuple)):
            return [convert(item, depth + 1) for item in islice(value, MAX_ENTRIES)] + _rest(value)
        if issubclass(kind, (type, ModuleType)) or package in OPAQUE:
            return None
        fields = dict.items(value if issubclass(kind, dict) else _fields(value))
        shown = {str(convert(key, MAX_DEPTH)): convert(item, depth + 1) for key, item in [*islice(fields, MAX_ENTRIES)]}
        return shown | dict(zip("…", _rest(fields)))

    return convert(root, 0)


def _rest(items: Sized) -> list[object]:
    return [{"$fixtrial": "cut", "more": len(items) - MAX_ENTRIES}] if len(items) > MAX_ENTRIES else []


def _fields(value: object) -> dict[str, object]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def texts_in(plain: Any) -> Iterator[str]:
    """Every key, string and number in a plain value."""
    if isinstance(plain, list):
        for item in plain:
            yield from texts_in(item)
    elif isinstance(plain, dict):
        for key, item in () if "$fixtrial" in plain else plain.items():
            yield key
            yield from texts_in(item)
    elif plain is not None:
        yield str(plain)
