"""One chain of attribute reads and calls, with the values that JSON cannot carry filled in."""

from __future__ import annotations

import inspect
import io
import os
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ..hooks import Function
from ..report import AGENT_FOLDER, failure
from ..values import MAX_ENTRIES
from .callables import parameters_of
from .hosts import LOOP, bare_flask, in_request
from .modules import load, member, run_as_main
from .stand_ins import StandIn, surroundings
from .tests import run_test

LEFT_OUT = object()
# The time that the agent gives a marker: the start of 2001.
PLANTED_SECONDS = 978_307_200

# JSON has only text. A parameter's type, or the complaint about text, says what the function wanted in its place.
FORMS: list[tuple[str, str, Function]] = [
    (r"BinaryIO|IO\[bytes", r"attribute '(read\w*|seek|tell)'", lambda text: io.BytesIO(_bytes(text))),
    (r"TextIO|IO\[str", r"string pattern on a bytes-like|'str', not 'bytes'", io.StringIO),
    (r"^(<class ')?bytes", r"bytes|attribute 'decode'", lambda text: _bytes(text)),
    (r"^(<class 'pathlib\S*?)?Path\b", r"for /: 'str'|attribute '(resolve|joinpath|exists|open|parent)'", Path),
]


class Missing(Exception):
    """There is nothing to call, which is not the same as a call that refuses its input."""


class Invocation:
    def __init__(self, call: dict[str, Any]) -> None:
        self._call = call
        self._last_arguments: list[object] = []
        self._called_back: list[object] = []
        # The application that an extension was given to attach itself to.
        self.application: object = None

    def run(self) -> Any:
        settings = {name: str(value) for name, value in self._call.get("env", {}).items()}
        surroundings.revive = self._revive
        if "test" in self._call:
            return run_test(self._call["module"], self._call["test"])
        if self._call.get("unexported") == "__main__":
            return run_as_main(self._call["module"], self._revive(self._call["steps"][0]["call"][0]))
        try:
            value: Any = load(self._call["module"], settings)
        except Exception as error:
            raise Missing(f"{type(error).__name__}: {error}") from error
        private = [{"get": self._call["unexported"]}] if "unexported" in self._call else []
        for step in private + self._call["steps"]:
            if "get" in step:
                value = member(value, step["get"])
            elif callable(value):
                value = self._apply(value, step.get("call", step.get("construct")))
            else:
                raise Missing("not a function")
        return value

    def answer(self, result: object) -> object:
        """The result, or else what a callback was given, or else the arguments, which the call may have changed."""
        if isinstance(result, Iterator) and not isinstance(result, (io.IOBase, StandIn)):
            return list(islice(result, MAX_ENTRIES))
        if isinstance(result, re.Match):
            return [result[0], *result.groups()]
        # The reply that a view made for its framework to send.
        for body in ("response", "_container", "body") if "Response" in type(result).__name__ else ():
            if body in getattr(result, "__dict__", {}):
                return vars(result)[body]
        if result is not None:
            return result
        return self._called_back or self.changeable()

    def changeable(self) -> list[object]:
        """The arguments that the call may have changed."""
        return [value for value in self._last_arguments if isinstance(value, (dict, list))]

    def _apply(self, function: Function, given: list[Any]) -> Any:
        forms = list(FORMS)
        form: Function | None = None
        while True:
            try:
                args, keywords = self._bound(function, given, form)
                with in_request():
                    result = function(*args, **keywords)
                    is_pending = inspect.isawaitable(result) and not isinstance(result, StandIn)
                    return LOOP.run_until_complete(result) if is_pending else result
            except (TypeError, AttributeError) as error:
                wanted = next((entry for entry in forms if re.search(entry[1], str(error))), None)
                if not wanted:
                    raise
                forms.remove(wanted)
                form = wanted[2]

    def _bound(self, function: Function, given: list[Any], form: Function | None) -> tuple[list[Any], dict[str, Any]]:
        """There is one value for each declared parameter: a list for `*args`, a mapping for `**keywords`."""
        args: list[Any] = []
        keywords: dict[str, Any] = {}
        self._last_arguments = [self._revive(value) for value in given]
        by_position = True
        for parameter, value in zip(parameters_of(function), self._last_arguments):
            declared = next((entry[2] for entry in FORMS if re.search(entry[0], str(parameter.annotation))), None)
            convert = declared or form
            if convert and isinstance(value, (str, bytes)):
                # Only the first text is taken for the one that was complained of.
                value, form = convert(value), form if declared else None
            if value is LEFT_OUT:
                by_position = False
            elif parameter.kind is parameter.VAR_POSITIONAL:
                args.extend(value if isinstance(value, list) else [value])
            elif parameter.kind is parameter.VAR_KEYWORD:
                keywords.update(value if isinstance(value, dict) else {})
            elif by_position and parameter.kind is not parameter.KEYWORD_ONLY:
                args.append(value)
            else:
                keywords[parameter.name] = value
        return args, keywords

    def _revive(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._revive(item) for item in value]
        if not isinstance(value, dict):
            return value
        special = value.get("$fixtrial")
        if special is None:
            return {key: self._revive(item) for key, item in value.items()}
        if special == "callback":
            return lambda *args, **_: self._called_back.extend(args)
        if special == "stand-in":
            return StandIn(value["name"])
        if special == "application":
            self.application = bare_flask()
            return self.application
        if special == "failure":
            return failure()
        if special == "bytes":
            return b64decode(value["base64"])
        if special == "utf-16":
            return value["text"].encode("utf-16")
        if special == "stringable":
            return type("Stringable", (), {"__str__": lambda _: value["text"]})()
        if special == "file":
            file = Path(AGENT_FOLDER, "tmp", value["name"])
            file.write_bytes(_bytes(self._revive(value["content"])))
            return str(file)
        return _sample_folder() if special == "folder" else LEFT_OUT


def _bytes(text: str | bytes) -> bytes:
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def _sample_folder() -> str:
    folder = Path(AGENT_FOLDER, "samples", "served")
    if os.path.lexists(folder):
        _clear(folder)
    (folder / "folder").mkdir(parents=True, exist_ok=True)
    for file in ("sample.txt", "folder/inner.txt"):
        (folder / file).write_text(f"Text of {file}\n")
    return str(folder)


def _clear(path: Path) -> None:
    """Removes all but the markers that were planted in a folder."""
    if path.is_dir() and not path.is_symlink():
        for inner in path.iterdir():
            _clear(inner)
        with suppress(OSError):
            path.rmdir()
    elif path.lstat().st_mtime != PLANTED_SECONDS:
        path.unlink()
