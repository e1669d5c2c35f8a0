"""Exits with 1 when a changed file no longer compiles, or newly imports a module that does not exist."""

from __future__ import annotations

import ast
import importlib.util
import json
import os
import sys
from collections.abc import Iterator


def imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """What the code cannot run without: nothing that it imports under a condition or a `try`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from ((0, alias.name.split(".")[0]) for alias in child.names)
        elif isinstance(child, ast.ImportFrom) and child.module:
            yield child.level, child.module.split(".")[0]
        elif not isinstance(child, (ast.If, ast.Try)):
            yield from imports(child)


def parse(path: str, text: str) -> ast.Module:
    text = text.lstrip("\ufeff")
    compile(text, path, "exec", dont_inherit=True)
    return ast.parse(text)


def exists(path: str, level: int, name: str) -> bool:
    above = path.split("/")[:-1]
    # An absolute name may be found from any folder above the file, if that is where the program starts.
    depths = [len(above) - level + 1] if level else range(len(above) + 1)
    folders = [os.path.join(".", *above[:depth]) for depth in depths]
    if any(entry.split(".")[0] == name for folder in folders for entry in os.listdir(folder)):
        return True
    return not level and (name in sys.modules or importlib.util.find_spec(name) is not None)


def fault(file: dict[str, str]) -> str | None:
    path = file["path"]
    try:
        known = set(imports(parse(path, file.get("before", ""))))
    except (SyntaxError, ValueError):
        return None
    try:
        added = set(imports(parse(path, file["text"]))) - known
    except (SyntaxError, ValueError) as error:
        return f"{path}: {error}"
    # Where base's own imports are missing, the environment is at fault and not the fix.
    if all(exists(path, *name) for name in known):
        for level, name in sorted(added):
            # A file for another system imports standard modules that this one lacks.
            is_standard = not level and name in getattr(sys, "stdlib_module_names", ())
            if not is_standard and not exists(path, level, name):
                return f'{path}: cannot find "{"." * level}{name}"'
    return None


with open(sys.argv[1], encoding="utf-8") as listing:
    sys.exit(next(filter(None, map(fault, json.load(listing))), 0))
