"""Reports each program that is started, and its end, for which the agent waits."""

from __future__ import annotations

import os
from _thread import start_new_thread
from contextlib import suppress
from typing import Any

from .hooks import Function, hook
from .report import MARK, report
from .values import plain_value, texts_in

MAX_STDERR = 2000


def install() -> None:
    hook("subprocess:Popen.__init__", _start)
    hook("subprocess:Popen.communicate", _communicate)
    hook("subprocess:Popen.wait", _wait)
    hook("os:system", _system)


def _prepared(command: object) -> list[str]:
    argv = list(texts_in(plain_value(command)))
    if any(MARK in word for word in argv):
        # A probe can cut a command's operands off, which leaves it waiting for input that never comes.
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
    return argv


def _start(start: Function, child: Any, args: object, *rest: object, **options: object) -> None:
    argv = _prepared(args)
    variables = plain_value(options.get("env")) or {}
    report("spawn", argv=argv, env=[str(value) for name, value in variables.items() if os.environ.get(name) != value])
    try:
        start(child, args, *rest, **options)
    except BaseException:
        report("exit", stderr="", failed=True, started=False)
        raise
    start_new_thread(_await_end, (child.pid,))


def _await_end(pid: int) -> None:
    # The status stays for the program to collect, unless it was quicker.
    with suppress(ChildProcessError):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    report("exit", stderr="")


def _wait(wait: Function, *args: object, **options: object) -> object:
    code = wait(*args, **options)
    if code:
        report("exit", stderr="", failed=True)
    return code


def _communicate(communicate: Function, *args: object, **options: object) -> object:
    printed = communicate(*args, **options)
    if printed[1]:
        report("exit", stderr=plain_value(printed[1])[:MAX_STDERR])
    return printed


def _system(system: Function, command: object) -> object:
    report("spawn", argv=_prepared(command))
    code = 1
    try:
        code = system(command)
        return code
    finally:
        report("exit", stderr="", failed=code != 0)
