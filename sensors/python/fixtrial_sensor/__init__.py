"""Reports raw events from inside a Python program and judges nothing. It needs only the standard library."""

from __future__ import annotations

import importlib
import os

SENSES = "files processes sql network logs crypto randomness configuration directory patterns timers"


def install() -> None:
    recording = os.environ.get("FIXTRIAL_RECORDING") == "1"
    senses = [sense for sense in os.environ.get("FIXTRIAL_SENSES", "").split(",") if sense in SENSES.split()]
    # Only what is asked for is imported, since every process of the project pays for it.
    for name in ["lines", "django_client", *(["recorder"] if recording else ["marker", "routes", *senses])]:
        importlib.import_module(f"{__name__}.{name}").install()
