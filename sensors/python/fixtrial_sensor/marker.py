"""A built-in function that does what the marker program does. Only injected code calls it."""

import builtins
import os

from .report import MARK, YARD


def install() -> None:
    if YARD:
        setattr(builtins, MARK, leave_mark)


def leave_mark(*_: object) -> int:
    os.close(os.open(f"{YARD}/ran", os.O_WRONLY | os.O_CREAT))
    return 1
