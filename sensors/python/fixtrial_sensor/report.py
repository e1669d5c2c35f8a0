"""The file of events that the agent reads."""

from __future__ import annotations

import os
from json import dumps, loads
from os import fstat, write
from typing import Any

MARK = os.environ.get("FIXTRIAL_MARK", "\0")
AGENT_FOLDER = os.environ.get("FIXTRIAL_AGENT_FOLDER", "")
RECORDING = os.environ.get("FIXTRIAL_RECORDING") == "1"

# A line in a hot loop must not flood the file, or slow the program that is being timed.
EVENTS_PER_KIND = 60
ASKS_PER_ACTION = 400

_descriptor = os.open(os.environ.get("FIXTRIAL_EVENTS", os.devnull), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
_spent: dict[str, int] = {}
_size = -1
_briefing: dict[str, Any] = {"detailed": False, "given": {}}
_briefed = os.open(os.environ.get("FIXTRIAL_BRIEFING", os.devnull), os.O_RDONLY)


def report(kind: str, **fields: object) -> None:
    """Written at once: test runners end their workers without running exit handlers."""
    global _size
    try:
        _size += write(_descriptor, f"{dumps({'type': kind, **fields})}\n".encode())
    except OSError:
        # A program that closes every descriptor goes unwatched, and must not fail for it.
        return


def may_report(kind: str, allowance: int = EVENTS_PER_KIND) -> bool:
    _follow_actions()
    _spent[kind] = _spent.get(kind, 0) + 1
    return _spent[kind] <= allowance


def renew_allowance(kind: str) -> None:
    _spent.pop(kind, None)


def given_names() -> list[str]:
    _follow_actions()
    return list(_briefing["given"])


def is_detailed() -> bool:
    """Whether the agent wants to hear what steers the search."""
    _follow_actions()
    return bool(_briefing["detailed"])


def ask(name: str, use: str, otherwise: object = None) -> Any:
    """What the input gives under this name. The search learns of the name, and of how the code uses it."""
    is_wanted = is_detailed() and _spent.get("ask", 0) < ASKS_PER_ACTION
    if (is_wanted or name in _briefing["given"]) and may_report(f"ask {use} {name}", 1):
        may_report("ask")
        report("ask", name=name, use=use)
    return _briefing["given"].get(name, otherwise)


def is_failure(value: object) -> bool:
    return isinstance(value, dict) and value.get("$fixtrial") == "failure"


def failure(kind: Any = RuntimeError) -> BaseException:
    """An error of the kind that a handler catches, whose text the oracle knows again wherever it turns up."""
    kind = kind[0] if isinstance(kind, tuple) else kind
    text = f"{MARK}-failure"
    # Many kinds want arguments of their own.
    plain = type(kind.__name__, (kind,), {"__init__": lambda *_: None, "__str__": lambda _: text})
    error: BaseException = plain()
    error.args = (text,)
    return error


def _follow_actions() -> None:
    global _size
    # The agent adds a blank line before each action.
    if not RECORDING and (size := fstat(_descriptor).st_size) != _size:
        _size = size
        _spent.clear()
        _briefing.update(loads(os.pread(_briefed, fstat(_briefed).st_size, 0) or "{}"))
