"""Wraps functions of modules that the project may import later, or never."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import BuiltinFunctionType, ModuleType
from typing import Any

Function = Callable[..., Any]

_waiting: dict[str, list[Callable[[ModuleType], None]]] = {}


class _Finder:
    """Leaves the finding to the other finders, and acts once the module has run."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            wrap(spec.loader, "exec_module", _run_then_act)
        return spec


def _run_then_act(run: Function, module: ModuleType) -> None:
    run(module)
    for act in _waiting.pop(module.__name__, []):
        act(module)


sys.meta_path.insert(0, _Finder())


def when_imported(name: str, act: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        act(sys.modules[name])
    else:
        _waiting.setdefault(name, []).append(act)


def wrap(owner: object, name: str, around: Function) -> None:
    """`around` gets the original function, then the call's arguments. What a version lacks is left alone."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def wrapper(*args: object, **keywords: object) -> object:
        return around(original, *args, **keywords)

    @functools.wraps(original)
    async def awaiting(*args: object, **keywords: object) -> object:
        return await around(original, *args, **keywords)

    # Servers tell ASGI versions apart by whether the application is a coroutine function.
    is_coroutine = getattr(getattr(original, "__code__", None), "co_flags", 0) & _COROUTINE
    replacement: Function = awaiting if is_coroutine else wrapper
    # A class that keeps a built-in function as an attribute does not expect it to become a method.
    if isinstance(owner, ModuleType) and isinstance(original, BuiltinFunctionType):
        replacement = functools.update_wrapper(type(name, (), {"__call__": staticmethod(wrapper)})(), original)
    setattr(owner, name, replacement)


# inspect.CO_COROUTINE, without the cost of importing that module.
_COROUTINE = 0x80


def hook(target: str, around: Function) -> None:
    """Wraps `module:function` or `module:Class.method` when its module is imported."""
    module, _, path = target.partition(":")
    owner, _, name = path.rpartition(".")
    when_imported(module, lambda loaded: wrap(getattr(loaded, owner, None) if owner else loaded, name, around))
