"""The functions that instrumented source calls. They hang on `sys`, where any module can find them."""

from __future__ import annotations

import os
import re
import sys
from traceback import walk_stack
from typing import Any, TypeVar

from .hooks import Function, wrap
from .report import MARK, RECORDING, ask, failure, is_detailed, is_failure, may_report, report
from .values import name_of_stand_in, plain_value, texts_in

Value = TypeVar("Value")

IS_ALONE = "FIXTRIAL_UNIT" in os.environ
MAX_TEXTS = 4
CONTEXT = 300
OPERANDS_PER_COMPARISON = 6
NOT_THE_PROJECT = re.compile(r"-packages/|/lib/python|/fixtrial_sensor/|^<")

_patterns: dict[str, int] = {}
_blocks_run: set[int] = set()


def install() -> None:
    if RECORDING:
        vars(sys).update(_fixtrial_block=_record_arguments)
    else:
        vars(sys).update(_fixtrial_block=_block, _fixtrial_line=_line, _fixtrial_pattern=_pattern)
        vars(sys).update(_fixtrial_operand=_operand, _fixtrial_try=_enter_try)


def _block(block: int, *_: object) -> None:
    is_new = block not in _blocks_run
    _blocks_run.add(block)
    if may_report(f"block {block}", 1) if is_detailed() else is_new:
        report("block", id=block)


def _operand(comparison: int, value: Value) -> Value:
    """A table that is searched is compared with by its keys."""
    if is_detailed() and may_report(f"operand {comparison}", OPERANDS_PER_COMPARISON):
        plain, asked = plain_value(value), name_of_stand_in(value)
        parts = [] if asked else list(plain) if isinstance(plain, (list, dict)) else [plain]
        texts = [str(part)[:200] for part in parts if type(part) in (str, int, float)]
        report("operand", id=comparison, texts=texts[:12], **({"asked": asked} if asked else {}))
    return value


def _enter_try(name: str, caught: Function) -> None:
    """In a started service, a handler of one kind of error gets only those that a client can cause."""
    if (IS_ALONE or _catches_all(caught)) and is_failure(ask(name, "try")):
        raise failure(caught())


def _catches_all(caught: Function) -> bool:
    """The handler's class may not exist until the `try` has run."""
    return caught.__code__.co_names == ("Exception",)


def _stack() -> str:
    """The project's own frames. A function that calls itself counts once."""
    frames = ((frame.f_code.co_filename, line) for frame, line in walk_stack(sys._getframe()))
    return ",".join(dict.fromkeys(f"{file}:{line}" for file, line in frames if not NOT_THE_PROJECT.search(file)))


def _record_arguments(block: int, *values: object) -> None:
    if values and may_report(f"arguments {block}"):
        report("arguments", id=block, values=[plain_value(value) for value in values])


def _line(line: int, value: Value) -> Value:
    if may_report(f"line {line}"):
        texts = list(texts_in(plain_value(value)))
        shown = ([text for text in texts if MARK in text.lower()] or texts)[:MAX_TEXTS]
        starts = [max(0, text.lower().find(MARK) - CONTEXT) for text in shown]
        values = [text[start : start + 2 * CONTEXT] for text, start in zip(shown, starts)]
        stack = {"stack": _stack()} if is_detailed() and may_report(f"stack {line}", 1) else {}
        report("line", id=line, values=values, **stack)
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
