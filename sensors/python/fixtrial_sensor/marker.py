"""A built-in name that does what the marker program does when it is called. Only injected code calls it."""

import builtins
import os

from .report import AGENT_FOLDER, MARK


def install() -> None:
    if AGENT_FOLDER:
        setattr(builtins, MARK, Marker)


class Marker(int):
    """A class, since some deserializers call nothing else; and a number, so that the expression around it goes on."""

    def __new__(cls, *_: object) -> "Marker":
        os.close(os.open(f"{AGENT_FOLDER}/ran", os.O_WRONLY | os.O_CREAT))
        return super().__new__(cls, 1)
