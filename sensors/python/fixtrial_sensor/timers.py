"""Work that the project puts off is done when the agent asks for it, so that nobody has to wait for its effects."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from .hooks import Function, hook, wrap
from .lines import IS_ALONE, NOT_THE_PROJECT

POLL_SECONDS = 0.004
HURRY = f"{os.environ.get('FIXTRIAL_BRIEFING')}-hurry"
_stat = os.stat


def install() -> None:
    wrap(time, "sleep", _sleep)
    wrap(threading.Timer, "run", _run_timer)
    hook("asyncio:sleep", _pause)


def _hurries() -> int:
    return _stat(HURRY).st_size if os.access(HURRY, os.F_OK) else 0


def _ticks(seconds: float) -> Iterator[float]:
    """Short waits that add up to this long, or that end when the agent hurries the program."""
    end, before = time.monotonic() + seconds, _hurries()
    while (left := end - time.monotonic()) > 0 and _hurries() == before:
        yield min(left, POLL_SECONDS)


def _is_own_wait(seconds: object, depth: int) -> bool:
    """`depth` is that of the frame which asked to wait."""
    is_long = isinstance(seconds, (int, float)) and seconds > POLL_SECONDS
    return is_long and not NOT_THE_PROJECT.search(sys._getframe(depth).f_code.co_filename)


def _sleep(sleep: Function, seconds: Any) -> None:
    if not _is_own_wait(seconds, 3):
        sleep(seconds)
    # A module that runs alone would wait in vain for a service to come up.
    elif IS_ALONE and threading.current_thread() is threading.main_thread():
        sleep(POLL_SECONDS)
    else:
        for tick in _ticks(seconds):
            sleep(tick)


async def _pause(pause: Function, delay: Any, result: object = None) -> object:
    for tick in _ticks(delay) if _is_own_wait(delay, 3) else [delay]:
        await pause(tick)
    return result


def _run_timer(run: Function, timer: Any) -> None:
    any(timer.finished.wait(tick) for tick in _ticks(timer.interval))
    timer.interval = 0
    run(timer)
