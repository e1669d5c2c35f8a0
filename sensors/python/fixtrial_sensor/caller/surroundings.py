"""What a module expects of the process and the framework around it, where it runs alone."""

from __future__ import annotations

import io
import json
import logging
import os
import sys
from copy import copy
from html import escape
from types import ModuleType
from typing import Any

from ..hooks import Function, hook, when_imported, wrap
from ..report import ask, is_detailed
from ..values import plain_value
from .loader import ROOT, is_own_file
from .stand_ins import ABSENT, TEXT, StandIn, answer_to, member_of, surroundings

# These would never return, and the application is served without them.
SERVERS = ["flask.app:Flask.run", "uvicorn:run", "aiohttp.web:run_app", "socketserver:BaseServer.serve_forever"]

FIELD_HOLDERS = [
    "werkzeug.datastructures:ImmutableMultiDict",
    "django.http.request:QueryDict",
    "starlette.datastructures:ImmutableMultiDict",
]


def adapt_process() -> None:
    # The program that is not running here would have set logging up.
    logging.lastResort = logging.StreamHandler()
    logging.root.setLevel(logging.DEBUG)
    # Nobody is there to answer a prompt.
    sys.stdin = io.StringIO()
    wrap(type(os.environ), "__getitem__", _setting)
    for target in SERVERS:
        hook(target, lambda *_, **__: None)
    hook("flask.sessions:SecureCookieSessionInterface.open_session", _open_session)
    hook("tornado.web:RequestHandler._get_arguments", _note_argument)
    for kind in FIELD_HOLDERS:
        for method in ("__getitem__", "__contains__", "get", "getlist"):
            hook(f"{kind}.{method}", _note_field)
    hook("werkzeug.wrappers.request:Request.get_json", lambda read, *args, **more: _telling(read(*args, **more)))
    wrap(json.JSONEncoder, "iterencode", _encode)
    when_imported("fastapi.encoders", lambda encoders: encoders.ENCODERS_BY_TYPE.update({StandIn: str}))
    when_imported("flask.config", lambda config: setattr(config.Config, "__missing__", _flask_setting))
    when_imported("django.conf", _configure_django)
    when_imported("django.http", lambda http: _supply_members(http.HttpRequest))
    hook("starlette.datastructures:State.__getattr__", _state)
    hook("django.urls:reverse", _reverse)
    for target in ("flask:render_template", "django.template.loader:render_to_string"):
        hook(target, _render)


def _setting(read: Function, variables: object, name: str) -> object:
    """A variable that the project cannot do without gets a value."""
    frame = sys._getframe(2)
    is_required = True
    while (
        frame.f_back
        and frame.f_code.co_name in ("get", "getenv")
        and not frame.f_code.co_filename.startswith(f"{ROOT}/")
    ):
        frame, is_required = frame.f_back, False
    if not is_own_file(frame.f_code.co_filename):
        return read(variables, name)
    given = None if surroundings.loading else ask(f"env.{name}", "setting")
    try:
        return given if isinstance(given, str) else read(variables, name)
    except KeyError:
        if is_required:
            return TEXT
        raise


def _flask_setting(_: object, name: str) -> object:
    """The program that is not running here would have set it."""
    if not is_own_file(sys._getframe(1).f_code.co_filename):
        raise KeyError(name)
    return answer_to(f"config.{name}")


def _state(read: Function, state: object, name: str) -> object:
    """The program that is not running here would have put its services there."""
    try:
        return read(state, name)
    except AttributeError:
        if not is_own_file(sys._getframe(2).f_code.co_filename):
            raise
        return member_of("state", name)


def _encode(encode: Function, encoder: Any, *args: object, **more: object) -> object:
    """JSON has a stand-in as a text."""
    own, encoder = encoder.default, copy(encoder)
    encoder.default = lambda value: str(value) if isinstance(value, StandIn) else own(value)
    return encode(encoder, *args, **more)


def _note_argument(read: Function, handler: object, name: str, *rest: object, **more: object) -> object:
    ask(f"query.{name}", "field")
    return read(handler, name, *rest, **more)


def _note_field(read: Function, fields: object, name: object, *rest: object, **more: object) -> object:
    """A query and a form are held alike, so the search puts the field in both."""
    if is_detailed() and is_own_file(sys._getframe(2).f_code.co_filename):
        for place in ("query", "form"):
            ask(f"{place}.{name}", "field")
    return read(fields, name, *rest, **more)


class _Fields(dict[str, Any]):
    """A request's body, which tells the search which fields the code misses."""

    def __missing__(self, name: str) -> Any:
        ask(f"body.{name}", "field")
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        ask(f"body.{name}", "field")
        return super().__contains__(name)

    def get(self, name: str, otherwise: Any = None, /) -> Any:
        ask(f"body.{name}", "field")
        return super().get(name, otherwise)


def _telling(body: object) -> object:
    return _Fields(body) if type(body) is dict and is_detailed() else body


def _open_session(open_real: Function, interface: Any, app: Any, request: object) -> object:
    """The login that would have filled Flask's session is not there, so the input gives what the code looks for."""
    if not isinstance(app.secret_key, (str, bytes)) or not app.secret_key:
        app.secret_key = TEXT
    real = open_real(interface, app, request)

    def supply(read: Function, session: Any, key: str, *rest: object) -> object:
        given = ABSENT if key.startswith("_") else ask(f"session.{key}", "read", ABSENT)
        if given is not ABSENT and not dict.__contains__(session, key):
            dict.__setitem__(session, key, given)
        return read(session, key, *rest)

    asking: type = type("Session", (type(real),), {})
    for method in ("__getitem__", "get", "__contains__"):
        wrap(asking, method, supply)
    return asking(real)


def _configure_django(conf: Any) -> None:
    """Django runs without the project's applications and database, and a setting that it lacks has a stand-in."""
    folders = [str(folder) for folder in ROOT.glob("**/templates")]
    templates = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": folders}]
    urls: Any = sys.modules.setdefault("fixtrial_urls", ModuleType("fixtrial_urls"))
    urls.urlpatterns = []
    conf.settings.configure(
        SECRET_KEY=TEXT,
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF=urls.__name__,
        TEMPLATES=templates,
        USE_I18N=False,
        BASE_DIR=ROOT,
        MEDIA_ROOT=str(ROOT / "media"),
    )

    def setting(read: Function, settings: object, name: str) -> object:
        try:
            return read(settings, name)
        except AttributeError:
            if "-packages/" in sys._getframe(2).f_code.co_filename or not name.isupper():
                raise
            return answer_to(f"settings.{name}")

    wrap(conf.LazySettings, "__getattr__", setting)


def _reverse(reverse: Function, name: object, *_: object, **__: object) -> object:
    """The project's table of routes is not loaded."""
    return f"/{name}/" if str(name).replace(":", "_").replace("-", "_").isidentifier() else reverse(name)


def _supply_members(request: Any) -> None:
    """Middleware that is not there would have added members to the request, such as its user or its session."""

    def member(_: object, name: str) -> object:
        if "-packages/" in sys._getframe(1).f_code.co_filename:
            raise AttributeError(name)
        return member_of("request", name)

    request.__getattr__ = member


def _render(render: Function, template: object, *args: object, **context: object) -> object:
    """A template that needs the whole application gives way to the values that it would show, escaped as it would."""
    try:
        return render(template, *args, **context)
    except Exception:
        return escape(f"{template} {plain_value([*args[:1], context.get('context', context)])}")
