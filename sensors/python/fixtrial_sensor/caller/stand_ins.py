"""What takes the place of an import, a service or an argument that is not there."""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterator, Generator, Iterator
from pathlib import Path
from typing import Any

from ..hooks import Function
from ..report import ask, failure, is_failure, may_report, report
from ..sql import note
from ..values import plain_value

TEXT = "standin"
MAX_NAME = 160
# A loop that waits for a stand-in to run out would never end.
MAX_USES = 5000
# What tools read to tell their own kinds of object from others.
TYPE_TAGS = ("_is_coroutine", "_fields", "_pytestfixturefunction", "_partialmethod", "model_config", "model_fields")
ABSENT = object()


class Surroundings:
    """What the stand-ins need to know of the code around them."""

    def __init__(self) -> None:
        self.loading = 0
        # The short strings of the project's source. Only such an argument is part of a call's name.
        self.literals: set[str] = set()
        self.revive: Function = lambda value: value
        self.errors: dict[str, type] = {}


surroundings = Surroundings()


def answer_to(name: str, use: str = "read") -> Any:
    """What the input gives under a name, or else a stand-in of that name."""
    if surroundings.loading:
        return StandIn(name)
    given = _counted(ask(name, use, ABSENT))
    if use == "call" and is_failure(given):
        raise failure()
    return StandIn(name) if given is ABSENT else surroundings.revive(given)


def _counted(answer: Any) -> Any:
    if not surroundings.loading and not may_report("stand-in use", MAX_USES):
        raise RuntimeError("A stand-in was used without end")
    return answer


def member_of(owner: str, name: str) -> Any:
    if name.startswith("__") or name in TYPE_TAGS:
        raise AttributeError(name)
    # An `except` clause takes nothing but a real class of errors.
    if name.endswith(("Error", "Exception", "DoesNotExist", "Warning")):
        return surroundings.errors.setdefault(name, type(name, (_Error,), {}))
    return answer_to(f"{owner}.{name}")


class _Error(Exception):
    def __init__(self, *args: object, **fields: object) -> None:
        super().__init__(*args, *fields.values())
        vars(self).update(fields)


class _Inheriting(type):
    def __getattr__(cls, name: str) -> Any:
        return member_of(cls.__name__, name)


class _Base(metaclass=_Inheriting):
    """What a class inherits from a stand-in: any arguments, and every member that it lacks."""

    def __init__(self, *_: object, **fields: object) -> None:
        vars(self).update(fields)

    def __init_subclass__(cls, **_: object) -> None:
        """Options for the missing base class mean nothing here."""

    def __getattr__(self, name: str) -> Any:
        return member_of("self", name)


class StandIn:
    """Has every member, and can be called, awaited, extended, iterated, entered, computed with and printed."""

    def __init__(self, name: str) -> None:
        self._stands_for = name[:MAX_NAME]

    def __getattr__(self, name: str) -> Any:
        return member_of(self._stands_for, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        # A decorator gives its argument back.
        if (
            len(args) == 1
            and not keywords
            and (inspect.isroutine(args[0]) or inspect.isclass(args[0]))
            and surroundings.loading
        ):
            return args[0]
        callee = self._stands_for
        if not surroundings.loading and may_report("stand-in"):
            report("stand-in", name=callee, given=[plain_value(value) for value in (*args, *keywords.values())])
            if args and callee.rpartition(".")[2] in ("execute", "executemany", "raw", "text", "fetch", "fetchrow"):
                note(callee.partition(".")[0], *args)
        return answer_to(f"{callee}({_literal(args[0]) if args else ''})", "call")

    def __getitem__(self, key: object) -> Any:
        return answer_to(f"{self._stands_for}[{_literal(key)}]")

    def __setitem__(self, key: object, value: object) -> None:
        """What is stored in it is not read back."""

    def __iter__(self) -> Iterator[Any]:
        ask(self._stands_for, "list")
        return (answer_to(f"{self._stands_for}.{index}") for index in range(2))

    async def __aiter__(self) -> AsyncIterator[Any]:
        for item in self:
            yield item

    def __await__(self) -> Generator[None, None, Any]:
        yield from ()
        return answer_to(f"{self._stands_for}.then", "call")

    def __str__(self) -> str:
        ask(self._stands_for, "text")
        return TEXT

    def __format__(self, _: str) -> str:
        return str(self)

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        return (_Base,) if self is [base for base in bases if isinstance(base, StandIn)][-1] else ()

    def __enter__(self) -> StandIn:
        return self

    def __exit__(self, *_: object) -> None:
        """Errors go on their way."""

    async def __aenter__(self) -> StandIn:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Errors go on their way."""

    def __add__(self, other: object) -> object:
        return str(self) + other if isinstance(other, str) else self

    def __radd__(self, other: object) -> object:
        return other + str(self) if isinstance(other, str) else self

    def __truediv__(self, other: object) -> object:
        return Path(str(self), other) if isinstance(other, (str, Path)) else self

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> dict[str, str]:
        return {"type": "any"}

    __repr__ = __fspath__ = __str__


def _literal(value: object) -> str:
    return f'"{value}"' if type(value) is str and value in surroundings.literals else ""


_CONSTANT_ANSWERS = {
    "len int index round": 1,
    "float": 1.0,
    "bool contains ge le gt": True,
    "lt instancecheck subclasscheck": False,
    "delitem": None,
    "bytes": TEXT.encode(),
}
for _names, _answer in _CONSTANT_ANSWERS.items():
    for _name in _names.split():
        setattr(StandIn, f"__{_name}__", lambda *_, answer=_answer: _counted(answer))
_ARITHMETIC = "sub rsub mul rmul rtruediv floordiv mod pow or ror and rand neg invert lshift rshift"
for _name in _ARITHMETIC.split():
    setattr(StandIn, f"__{_name}__", lambda own, *_: own)


def unconstructed(kind: Any) -> object:
    """An object of a class whose constructor has not run, so that the input gives each field."""

    def field(_: object, name: str) -> object:
        if name == "_stands_for":
            raise AttributeError(name)
        return member_of("self", name)

    completed: Any = type(kind)(kind.__name__, (kind,), {"__getattr__": field, "__module__": kind.__module__})
    completed.__abstractmethods__ = frozenset()
    return object.__new__(completed)
