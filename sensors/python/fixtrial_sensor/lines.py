"""The functions that instrumented source calls. They hang on `sys`, where any module can find them."""

from __future__ import annotations

import re
import sys
from typing import Any, TypeVar

from .hooks import Function, wrap
from .report import MARK, RECORDING, may_report, report
from .values import plain_value, texts_in

Value = TypeVar("Value")

MAX_TEXTS = 4
CONTEXT = 300

_blocks: set[int] = set()
_patterns: dict[str, int] = {}


def install() -> None:
    if RECORDING:
        vars(sys).update(_fixtrial_block=_record_arguments)
    else:
        vars(sys).update(_fixtrial_block=_block, _fixtrial_line=_line, _fixtrial_pattern=_pattern)


def _block(block: int, *_: object) -> None:
    if block not in _blocks:
        _blocks.add(block)
        report("block", id=block)


def _record_arguments(block: int, *values: object) -> None:
    if values and may_report(f"arguments {block}"):
        report("arguments", id=block, values=[plain_value(value) for value in values])


def _line(line: int, value: Value) -> Value:
    if may_report(f"line {line}"):
        texts = list(texts_in(plain_value(value)))
        shown = ([text for text in texts if MARK in text.lower()] or texts)[:MAX_TEXTS]
        starts = [max(0, text.lower().find(MARK) - CONTEXT) for text in shown]
        report("line", id=line, values=[text[start : start + 2 * CONTEXT] for text, start in zip(shown, starts)])
    return value


def _pattern(line: int, source: Value) -> Value:
    """A pattern's line runs once, when it is written. What matters is each text that it is later matched against."""
    if not _patterns:
        wrap(re, "_compile", _compile)
    _patterns[plain_value(source)] = line
    return source


def _compile(original: Function, source: object, flags: object) -> object:
    compiled = original(source, flags)
    text = plain_value(source) if isinstance(source, (str, bytes)) else ""
    return next((_FollowedPattern(compiled, line) for part, line in _patterns.items() if part in text), compiled)


class _FollowedPattern:
    """Stands in for a compiled pattern, whose own methods cannot be replaced."""

    def __init__(self, pattern: re.Pattern[Any], line: int) -> None:
        self._pattern = pattern
        self._line = line

    def __getattribute__(self, name: str) -> Any:
        pattern, line = (object.__getattribute__(self, own) for own in ("_pattern", "_line"))
        member = getattr(pattern, name)
        if not re.fullmatch("(full)?match|search|split|find(all|iter)|subn?", name):
            return member
        return lambda *args, **keywords: member(*_line(line, args), **keywords)
