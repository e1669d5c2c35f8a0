"""Runs one test of the project's in the caller's own process. pytest runs those written for unittest too."""

from __future__ import annotations

import io
import re
import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from unittest import TestCase

from .. import recorder
from ..hooks import Function, wrap
from ..report import ask, is_detailed, may_report, renew_allowance, report
from ..values import plain_value

Value = TypeVar("Value")

# The project's own options may ask for plug-ins that are not installed.
OPTIONS = ["-qq", "--capture=no", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-p", "no:warnings"]
SETTINGS = ["-o", "addopts=", "-o", "required_plugins=", "-o", "minversion=0"]

COMPARISON = re.compile(r"assert(?!Raises|Warns|(No)?Logs)[A-Z]\w+")

_asserted: list[object] = []


def run_test(module: str, name: str) -> object:
    """Gives the names of the file's tests for an empty name, and otherwise what that test's assertions looked at."""
    _prepare()
    # Its top level has texts that an input replaces too.
    for loaded in [key for key, value in sys.modules.items() if _is_from(value, module)]:
        del sys.modules[loaded]
    function, _, number = name.partition(" #")
    run = _Run(int(number or 1) - 1 if name else None)
    _asserted.clear()
    with redirect_stdout(io.StringIO()):
        import_module("pytest").main([*OPTIONS, *SETTINGS, f"{module}::{function}".rstrip(":")], plugins=[run])
    if run.error:
        raise run.error
    return [*_asserted, "The test passes" if run.holds else "The test fails"] if name else run.names


def _is_from(module: object, file: str) -> bool:
    return getattr(module, "__dict__", {}).get("__file__") == str(Path(file).absolute())


@cache
def _prepare() -> None:
    recorder.install()
    vars(sys).update(_fixtrial_literal=_literal, _fixtrial_asserted=_note)
    for method in dir(TestCase):
        if COMPARISON.fullmatch(method):
            wrap(TestCase, method, _compare)


def _compare(compare: Function, case: object, *values: object, **more: object) -> object:
    """A helper that the tests share may do the asserting, and only the test's own file is instrumented."""
    if "/unittest/" not in sys._getframe(2).f_code.co_filename:
        for value in values[:2]:
            _note(value)
    return compare(case, *values, **more)


def _literal(name: str, text: object) -> object:
    shown = text.decode(errors="replace") if isinstance(text, bytes) else text
    if is_detailed() and may_report(f"literal {name}", 1):
        report("literal", name=name, text=shown)
    given = ask(name, "read", shown)
    return text if given == shown else given.encode() if isinstance(text, bytes) and isinstance(given, str) else given


def _note(value: Value) -> Value:
    _asserted.append(plain_value(value))
    return value


class _Run:
    """A plug-in that keeps one case of a test, or none to list them all."""

    def __init__(self, case: int | None) -> None:
        self.names: list[str] = []
        self.error: BaseException | None = None
        self.holds = True
        self._case = case

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        functions = [item.nodeid.partition("::")[2].partition("[")[0] for item in items]
        counts = [functions[: index + 1].count(function) for index, function in enumerate(functions)]
        self.names = [name if count == 1 else f"{name} #{count}" for name, count in zip(functions, counts)]
        items[:] = [] if self._case is None else items[self._case : self._case + 1]

    def pytest_runtest_call(self) -> None:
        """Finding the test and its settings has used up the reports of files."""
        renew_allowance("file")

    def pytest_exception_interact(self, call: Any) -> None:
        """A probe that makes the test's own assertion fail is still a probe."""
        self.holds = False
        if isinstance(call.excinfo.value, Exception) and not isinstance(call.excinfo.value, AssertionError):
            self.error = self.error or call.excinfo.value
