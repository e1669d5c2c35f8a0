"""Makes the project's functions that an input leaves out give the input's value, without running."""

from __future__ import annotations

import gc
import inspect
import sys
from types import CodeType, FunctionType

from ..report import given_names
from .loader import ROOT
from .stand_ins import answer_to

_found: dict[str, list[FunctionType]] = {}
_replaced: dict[FunctionType, CodeType] = {}

vars(sys)["_fixtrial_left_out"] = answer_to


def leave_out_functions() -> None:
    """Frameworks and decorators hold on to a function, so only a change of its code gets to every caller."""
    while _replaced:
        function, code = _replaced.popitem()
        function.__code__ = code
    for key in given_names():
        for function in _functions_named(key) if "() in " in key else []:
            _replaced[function] = function.__code__
            function.__code__ = _answering(key, function)


def _functions_named(key: str) -> list[FunctionType]:
    name, _, file = key.partition("() in ")
    if not _found.get(key):
        functions = (value for value in gc.get_objects() if type(value) is FunctionType)
        in_file = (each for each in functions if each.__code__.co_filename == str(ROOT / file))
        _found[key] = [each for each in in_file if name in (each.__code__.co_name, _class_made_by(each))]
    return _found[key]


def _class_made_by(function: FunctionType) -> str:
    return function.__qualname__.removesuffix(".__init__")


def _answering(key: str, function: FunctionType) -> CodeType:
    prefix = "async " if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function) else ""
    verb = "yield" if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function) else "return"
    value = "None" if function.__name__ == "__init__" else f"__import__('sys')._fixtrial_left_out({key!r})"
    module = compile(f"{prefix}def left_out(*_, **__): {verb} {value}", "<left out>", "exec")
    code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return code.replace(co_freevars=function.__code__.co_freevars)
