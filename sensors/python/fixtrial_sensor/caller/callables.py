"""Lists the project's functions that can be reached from a value by reading attributes, nearest first."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from types import CodeType, MethodType
from typing import Any

from ..values import name_of_stand_in
from .hosts import kind_of_host
from .modules import is_own

MAX_DEPTH = 3
MAX_CALLABLES = 3000


def callables_of(root: object) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    queue: list[tuple[Any, list[dict[str, str]]]] = [(root, [])]
    seen = {id(root)}
    for value, steps in queue:
        if len(found) >= MAX_CALLABLES:
            break
        # A lazy object would set itself up as soon as it is asked for its class.
        if name_of_stand_in(value) or isinstance(inspect.getattr_static(type(value), "__class__", None), property):
            continue
        host = kind_of_host(value)
        if host and not _is_own(value) and not inspect.isroutine(value):
            found.append({"steps": steps, "source": "", "isClass": False, "serves": host.serves})
        elif isinstance(value, re.Pattern):
            search = {"source": "", "isClass": False, "parameters": [{"name": "text", "hint": "str"}]}
            found.append({**search, "steps": [*steps, {"get": "search"}]})
        elif callable(value) and _is_own(value):
            found.append({"steps": steps, **_described(value), **({"serves": host.serves} if host else {})})
            for name, method in vars(value).items() if inspect.isclass(value) else ():
                if inspect.isfunction(method) and not name.startswith("__"):
                    way = [*steps, {"get": "prototype"}, {"get": name}]
                    found.append({"steps": way, **_described(MethodType(method, value))})
        for name, member in _members(value) if len(steps) < MAX_DEPTH and (not steps or _is_own(value)) else ():
            if id(member) not in seen:
                seen.add(id(member))
                queue.append((member, [*steps, {"get": name}]))
    return found


def _is_own(value: Any) -> bool:
    if name_of_stand_in(value):
        return False
    if inspect.ismodule(value):
        return is_own(value.__name__)
    return is_own(type(value).__module__) or (callable(value) and is_own(_static(value, "__module__")))


def _static(value: object, name: str) -> Any:
    """Proxies such as Flask's `request` raise when they are read outside their context."""
    try:
        return getattr(value, name, None)
    except Exception:
        return None


def _members(value: object) -> Iterator[tuple[str, object]]:
    if inspect.isroutine(value) or not (inspect.ismodule(value) or _is_own(value)):
        return
    for name in dir(value):
        written = inspect.getattr_static(value, name, None)
        # Properties may do anything, and a class's plain methods need an instance.
        unusable = hasattr(type(written), "__set__") or (inspect.isclass(value) and inspect.isfunction(written))
        is_lazy = hasattr(type(written), "__get__") and not inspect.isroutine(written) and not callable(written)
        if not name.startswith("__") and not unusable and not is_lazy:
            member = _static(value, name)
            if isinstance(type(member), type) and "Proxy" not in type(member).__name__:
                yield name, member


def _described(function: Any) -> dict[str, Any]:
    try:
        source = " ".join(
            _names_in(inspect.unwrap(function.__init__ if inspect.isclass(function) else function).__code__)
        )
    except (AttributeError, ValueError):
        source = ""
    # A class is worth making for the sake of its methods.
    methods = " ".join(dir(function)) if inspect.isclass(function) else ""
    parameters = [_parameter(parameter) for parameter in parameters_of(function)]
    # Python makes an object by a plain call.
    return {"source": f"{source} {methods}", "isClass": False, "parameters": parameters}


def _names_in(code: CodeType) -> Iterator[str]:
    """The names that a function uses say as much of where it leads as its text, which takes long to find."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from (constant.co_name, *_names_in(constant))


def parameters_of(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return [inspect.Parameter("value", inspect.Parameter.POSITIONAL_ONLY)]


def _parameter(parameter: inspect.Parameter) -> dict[str, str]:
    if parameter.kind is parameter.VAR_KEYWORD:
        return {"name": "options", "hint": ""}
    hint = "list" if parameter.kind is parameter.VAR_POSITIONAL else str(parameter).removeprefix(parameter.name)
    return {"name": parameter.name, "hint": hint}
