"""The file of events that the agent reads."""

from __future__ import annotations

import os
from json import dumps
from os import fstat, write

MARK = os.environ.get("FIXTRIAL_MARK", "\0")
YARD = os.environ.get("FIXTRIAL_YARD", "")
RECORDING = os.environ.get("FIXTRIAL_RECORDING") == "1"

# A line in a hot loop must not flood the file, or slow the program that is being timed.
EVENTS_PER_KIND = 60

_descriptor = os.open(os.environ.get("FIXTRIAL_EVENTS", os.devnull), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
_spent: dict[str, int] = {}
_size = 0


def report(kind: str, **fields: object) -> None:
    """Written at once: test runners end their workers without running exit handlers."""
    global _size
    try:
        _size += write(_descriptor, f"{dumps({'type': kind, **fields})}\n".encode())
    except OSError:
        # A program that closes every descriptor goes unwatched, and must not fail for it.
        return


def may_report(kind: str) -> bool:
    return _count(kind) <= EVENTS_PER_KIND


def is_first(kind: str) -> bool:
    return _count(kind) == 1


def _count(kind: str) -> int:
    """How often this has happened during the present action."""
    global _size
    # The agent adds a blank line before each action.
    if not RECORDING and (size := fstat(_descriptor).st_size) != _size:
        _size = size
        _spent.clear()
    _spent[kind] = _spent.get(kind, 0) + 1
    return _spent[kind]
