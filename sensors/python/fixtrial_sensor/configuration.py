"""Reports how the program sets up its servers, keys, TLS contexts and temporary files."""

from __future__ import annotations

import inspect
import os
import sys
from functools import partial
from itertools import count
from traceback import walk_stack
from typing import Any

from .hooks import Function, hook, when_imported, wrap
from .lines import IS_ALONE, NOT_THE_PROJECT
from .report import may_report, report

TLS_VERSIONS = ["TLSv1", "TLSv1_1", "TLSv1_2", "TLSv1_3"]
SHARED_FOLDERS = {os.path.abspath(os.environ.get("TMPDIR", "/tmp")), "/tmp", "/var/tmp", "/dev/shm"}

_claimed: set[str] = set()
_contexts = count()


def install() -> None:
    sys.addaudithook(_audit)
    hook("werkzeug.serving:run_simple", _serve)
    if IS_ALONE:
        when_imported("flask", lambda flask: wrap(flask.Flask, "run", _run_flask))
    for algorithm in ("rsa", "dsa", "ec"):
        hook(f"cryptography.hazmat.primitives.asymmetric.{algorithm}:generate_private_key", partial(_key, algorithm))
    hook("ssl:SSLContext.__new__", lambda make, *args, **more: _note_versions(make(*args, **more)))
    hook("ssl:SSLContext.__setattr__", _change_context)


def _note(what: str, subject: object, value: object) -> None:
    """What a server or the caller does by itself is not the project's choice."""
    is_own = any(not NOT_THE_PROJECT.search(frame.f_code.co_filename) for frame, _ in walk_stack(sys._getframe()))
    if is_own and may_report("configured"):
        report("configured", what=what, subject=str(subject), value=str(value))


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "socket.bind" and isinstance(args[1], tuple):
        _note("address", args[1][1], args[1][0])
    elif event == "open" and not isinstance(args[0], int) and args[2] & os.O_CREAT:
        _note_creation(os.path.abspath(os.fsdecode(args[0])), bool(args[2] & os.O_EXCL))


def _note_creation(path: str, is_exclusive: bool) -> None:
    if os.path.dirname(path) not in SHARED_FOLDERS or os.path.isdir(path):
        return
    if is_exclusive:
        _claimed.add(path)
    _note("temporary file", path, "claimed" if is_exclusive or (path in _claimed and os.path.exists(path)) else "open")


def _run_flask(left_out: Function, *args: object, **options: object) -> object:
    """The unit harness leaves `run` out, but only Flask knows how its arguments, settings and variables add up."""
    return inspect.unwrap(left_out)(*args, **options)


def _serve(serve: Function, *args: object, **options: object) -> object:
    given = inspect.signature(serve).bind(*args, **options).arguments
    _note("debugger", given["port"], "on" if given.get("use_debugger") else "off")
    if not IS_ALONE:
        return serve(*args, **options)
    _note("address", given["port"], given["hostname"])
    return None


def _key(algorithm: str, make: Function, *args: object, **options: object) -> object:
    key = make(*args, **options)
    _note("key", algorithm, key.curve.key_size if algorithm == "ec" else key.key_size)
    return key


def _change_context(change: Function, context: Any, name: str, value: object) -> None:
    change(context, name, value)
    if name in ("minimum_version", "maximum_version", "options"):
        _note_versions(context)


def _note_versions(context: Any) -> object:
    ssl = sys.modules["ssl"]
    pinned = context.protocol.name.removeprefix("PROTOCOL_")
    highest = ssl.TLSVersion.TLSv1_3 if context.maximum_version < 0 else context.maximum_version
    allowed = [
        name
        for name in TLS_VERSIONS
        if context.minimum_version <= ssl.TLSVersion[name] <= highest
        and not context.options & ssl.Options[f"OP_NO_{name}"]
    ]
    number = vars(context).setdefault("_fixtrial_number", next(_contexts))
    _note("tls", number, pinned if pinned in TLS_VERSIONS else " ".join(allowed))
    return context
