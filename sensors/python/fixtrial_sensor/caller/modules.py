"""Imports the project's files under the names that their users know them by."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from .loader import install, is_own_file, run_module
from .stand_ins import unconstructed
from .surroundings import adapt_process

FOLDER = Path.cwd()
MOST_LOOSE_MODULES = 5
NOT_THE_LIBRARY = {"test", "tests", "doc", "docs", "example", "examples", "setup", "conftest", "noxfile", "manage"}


_starting_environment = dict(os.environ)
_settings: dict[str, str] = {}

install()
adapt_process()


def load(module: str, settings: dict[str, str]) -> object:
    """Modules read their settings as they are imported, so other settings need a new import."""
    if settings != _settings:
        while _settings:
            del os.environ[_settings.popitem()[0]]
        os.environ.update({**_starting_environment, **settings})
        _settings.update(settings)
        _load.cache_clear()
        for name in [name for name in sys.modules if is_own(name)]:
            del sys.modules[name]
    return _load(module)


@cache
def _load(module: str) -> object:
    """`.` is the project's package; or, when it has several, a module that holds them all."""
    if module != ".":
        return _import_file(FOLDER / module)
    roots = [FOLDER / "src", FOLDER / "lib", FOLDER]
    packages = [file.parent for root in roots for file in root.glob("*/__init__.py")]
    scripts = [file for root in roots for file in root.glob("*.py")]
    public = [[path for path in sorted(paths) if _is_public(path.stem)] for paths in (packages, scripts)]
    # Many loose files are programs, which do their work as they are imported.
    if not public[0] and len(public[1]) > MOST_LOOSE_MODULES:
        raise ImportError("the project is no library")
    modules = {path.stem: _import_file(path) for path in public[0] or public[1]}
    if len(modules) == 1:
        return modules.popitem()[1]
    everything = ModuleType("project")
    vars(everything).update(modules)
    # The other revision may have had only one of them, and its calls start there.
    vars(everything)["__getattr__"] = lambda name: getattr(
        next((module for module in modules.values() if hasattr(module, name)), object), name
    )
    return everything


def _is_public(name: str) -> bool:
    return name not in NOT_THE_LIBRARY and not name.startswith("_")


def _import_file(file: Path) -> ModuleType:
    root = file.parent
    while (root / "__init__.py").exists() and root != FOLDER.parent:
        root = root.parent
    # A folder without `__init__.py` is still a package when the project imports it as one.
    if str(root) not in sys.path:
        sys.path.append(str(root))
    if root == file.parent and root.is_relative_to(FOLDER) and not (root / f"{root.name}.py").exists():
        root = FOLDER / "src" if root.is_relative_to(FOLDER / "src") and str(FOLDER / "src") in sys.path else FOLDER
    # A script imports the files beside it by their bare names, even where its folder is a package.
    if str(file.parent) not in sys.path and file.suffix:
        sys.path.append(str(file.parent))
    module = import_module(".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"))
    if file.suffix == ".py" and Path(module.__file__ or "") == file.with_suffix("") / "__init__.py":
        raise ImportError(f"the package {file.stem}/ hides {file.name}")
    return module


def run_as_main(module: str, words: object) -> None:
    file = FOLDER / module
    sys.argv = [str(file), *map(str, words if isinstance(words, list) else [words])]
    program = ModuleType("__main__")
    program.__file__ = str(file)
    program.__package__ = _import_file(file).__package__
    try:
        run_module(program, as_main=True)
    except SystemExit as ending:
        if ending.code:
            raise


def member(owner: object, name: str) -> object:
    """A package has a submodule as its attribute only once something has imported it."""
    if name == "prototype" and isinstance(owner, type):
        return unconstructed(owner)
    if isinstance(owner, ModuleType) and hasattr(owner, "__path__") and not hasattr(owner, name):
        with suppress(ImportError):
            return import_module(f"{owner.__name__}.{name}")
    return getattr(owner, name, None)


def is_own(module: str | None) -> bool:
    """Whether a module is the project's, and not one of its dependencies."""
    return is_own_file(getattr(sys.modules.get(module or ""), "__file__", None) or "")
