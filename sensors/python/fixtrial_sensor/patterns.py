"""Reports each regular expression that is built from the input."""

from __future__ import annotations

import re

from .hooks import Function, wrap
from .report import MARK, may_report, report


def install() -> None:
    wrap(re, "_compile", _compile)


def _compile(original: Function, source: object, flags: object) -> object:
    if type(source) is str and MARK in source and may_report("pattern"):
        report("pattern", source=source)
    return original(source, flags)
