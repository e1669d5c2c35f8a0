"""Runs the project's modules without the packages, settings and servers of a real deployment.

An import that fails gets a stand-in, and a top-level statement that fails is left out. Packages load as they always do.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import json
import linecache
import os
import re
import sys
import traceback
from contextlib import suppress
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any

from ..hooks import Function, wrap
from ..report import report
from .stand_ins import StandIn, surroundings

SETTINGS = json.loads(os.environ["FIXTRIAL_UNIT"])
ROOT = Path(SETTINGS["root"]).resolve()

LITERAL = re.compile(rb"""(["'])([\w./:#* -]{1,40})\1""")

failures: list[dict[str, object]] = []


def install() -> None:
    # After the project's own folders and the standard library, and before whatever else this Python has.
    own = next((index for index, folder in enumerate(sys.path) if folder.endswith("-packages")), len(sys.path))
    sys.path[own:own] = filter(None, [os.environ.get("FIXTRIAL_PACKAGES")])
    wrap(SourceFileLoader, "exec_module", _exec_module)


def _exec_module(run: Function, loader: SourceFileLoader, module: ModuleType) -> None:
    run_module(module) if is_own_file(loader.path) else run(loader, module)


def is_own_file(file: str) -> bool:
    return file.startswith(f"{ROOT}/") and "-packages/" not in file


def run_module(module: ModuleType, as_main: bool = False) -> None:
    file, names = str(module.__file__), vars(module)
    try:
        code = _compiled(file, Path(file).read_bytes())
    except SyntaxError as error:
        _note_failure(file, error)
        raise
    names["__builtins__"] = {**vars(builtins), "__import__": partial(_import, file), "open": _open}
    # A program's top level is its work, and not only its loading.
    surroundings.loading += not as_main
    try:
        exec(code, names)
    except (Exception, SystemExit) as error:
        if as_main:
            raise
        _go_on_after(error, file, names, code.co_flags & __future__.annotations.compiler_flag)
    finally:
        surroundings.loading -= not as_main


@cache
def _compiled(file: str, source: bytes) -> CodeType:
    """A test file or a program runs again for each input."""
    surroundings.literals.update(text.decode() for _, text in LITERAL.findall(source))
    return compile(source, file, "exec", dont_inherit=True)


def _open(file: Any, *args: Any, **options: Any) -> Any:
    """A stand-in or a guessed number would be taken for one of the caller's own streams."""
    return open(str(file) if isinstance(file, StandIn) or file in (0, 1, 2) else file, *args, **options)


def _go_on_after(error: BaseException, file: str, names: dict[str, Any], flags: int) -> None:
    """Runs the statements after the one that failed, each by itself."""
    line = next(line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is names)
    failed, *rest = [statement for statement in _tree_of(file).body if (statement.end_lineno or 0) >= line]
    _note_failure(file, error)
    _leave_out(failed, names, flags)
    for statement in rest:
        try:
            exec(compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True), names)
        except (Exception, SystemExit) as later:
            _note_failure(file, later)
            _leave_out(statement, names, flags)


@cache
def _tree_of(file: str) -> ast.Module:
    return ast.parse(Path(file).read_bytes(), file)


def _is_optional(frame: FrameType) -> bool:
    """Whether the import that this frame runs is in a `try` that copes without it."""
    line = frame.f_lineno
    lines = linecache.getlines(frame.f_code.co_filename)
    nodes: list[ast.AST] = (
        list(_tree_of(frame.f_code.co_filename).body) if lines and lines[line - 1].lstrip() != lines[line - 1] else []
    )
    for node in nodes:
        if getattr(node, "lineno", line) <= line <= getattr(node, "end_lineno", line):
            if (
                isinstance(node, ast.Try)
                and line <= (node.body[-1].end_lineno or 0)
                and any(map(_falls_back, node.handlers))
            ):
                return True
            nodes.extend(ast.iter_child_nodes(node))
    return False


def _falls_back(handler: ast.ExceptHandler) -> bool:
    """Whether the code copes with a package's absence by itself."""
    caught = ast.dump(handler.type) if handler.type else "ImportError"
    gives_up = any(
        isinstance(node, ast.Raise) or getattr(node, "attr", getattr(node, "id", "")) == "exit"
        for node in ast.walk(handler)
    )
    return ("ImportError" in caught or "ModuleNotFoundError" in caught) and not gives_up


def _leave_out(statement: ast.stmt, names: dict[str, Any], flags: int) -> None:
    """Gives stand-ins to the names that a failed statement would have bound. A function may work without decorators."""
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)) and statement.decorator_list:
        statement.decorator_list = []
        with suppress(Exception):
            exec(compile(ast.Module([statement], []), names["__file__"], "exec", flags, dont_inherit=True), names)
    for node in [statement] if hasattr(statement, "name") else ast.walk(statement):
        if isinstance(node, ast.alias):
            names.setdefault(node.asname or node.name.partition(".")[0], StandIn(node.name))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.setdefault(node.id, StandIn(node.id))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.setdefault(node.name, StandIn(node.name))


def _note_failure(file: str, error: BaseException) -> None:
    # A package of the release that the project declares lacks a name just as it would in production.
    lacks_name = type(error) is ImportError and "-packages/" in (error.path or "")
    certain = isinstance(error, (SyntaxError, NameError)) or (lacks_name and "FIXTRIAL_AS_DECLARED" in os.environ)
    said = f"{type(error).__name__}: {error}".partition("\n")[0]
    failure: dict[str, object] = {"file": os.path.relpath(file, ROOT), "error": said, "certain": certain}
    if failure not in failures:
        failures.append(failure)


def _import(file: str, name: str, scope: Any = None, inner: Any = None, members: Any = (), level: int = 0) -> Any:
    package = name.partition(".")[0]
    driver = next((driver for driver in SETTINGS["drivers"] if f"{name}.".startswith(f"{driver}.")), None)
    try:
        if level > 0 or not driver:
            return _completed(builtins.__import__(name, scope, inner, members, level), members)
    except Exception as error:
        if _is_optional(sys._getframe(1)):
            raise
        if package in SETTINGS["real"]:
            _note_failure(file, error)
    report("import", name=driver or package or name)
    return _MissingModule(name if members else package)


def _completed(module: ModuleType, members: Any) -> object:
    """A member that a package lacks, such as a compiled part that was not built, does not cost the others."""
    lacking = [
        member
        for member in members or ()
        if member != "*" and not hasattr(module, member) and f"{module.__name__}.{member}" not in sys.modules
    ]
    is_own = str(getattr(module, "__file__", "")).startswith(f"{ROOT}/")
    if not lacking or not is_own or set(lacking) & set(SETTINGS["real"]):
        return module
    for member in lacking:
        report("import", name=member)
    return SimpleNamespace(**{member: getattr(module, member, StandIn(member)) for member in members})


class _MissingModule(StandIn):
    """A name that is imported from it is its own stand-in, also inside a function."""

    __all__ = ()
