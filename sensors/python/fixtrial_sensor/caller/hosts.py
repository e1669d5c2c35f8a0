"""Knows what answers requests in each framework, and serves it on a port of its own."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from typing import Any, NamedTuple, cast

from ..hooks import Function, hook
from ..report import ask
from ..routes import routes_of
from ..values import name_of_stand_in
from .server import LOOP, serve_asgi, serve_on, serve_wsgi
from .stand_ins import StandIn, answer_to

__all__ = ["LOOP", "bare_flask", "in_request", "kind_of_host"]

_flask_apps: list[Any] = []


def _note_application(make: Function, app: object, *args: object, **more: object) -> None:
    _flask_apps.append(app)
    make(app, *args, **more)


hook("flask.app:Flask.__init__", _note_application)


class Host(NamedTuple):
    serves: str
    serve: Callable[[Any], int]


def kind_of_host(value: Any) -> Host | None:
    if name_of_stand_in(value):
        return None
    kinds = {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__}
    applications: dict[str, Callable[[Any], int]] = {
        "flask.Flask": _flask,
        "flask.Blueprint": _blueprint,
        "starlette.Starlette": _starlette,
        "fastapi.APIRouter": _router,
        "aiohttp.Application": _aiohttp,
        "aiohttp.RouteTableDef": _aiohttp_routes,
        "tornado.Application": _tornado,
    }
    serve = next((serve for kind, serve in applications.items() if kind in kinds), None)
    return Host("application", serve) if serve else _handler(value)


def _handler(value: Any) -> Host | None:
    if inspect.isclass(value):
        bases = {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in value.__mro__[1:]}
        if "tornado.RequestHandler" in bases:
            return Host("handler", lambda _: _tornado(import_module("tornado.web").Application([(".*", value)])))
        if "django.View" in bases:
            return Host("handler", lambda _: _django(cast(Any, value).as_view()))
        if issubclass(value, BaseHTTPRequestHandler):
            return Host("application", lambda _: serve_on(HTTPServer(("127.0.0.1", 0), value)))
        return None
    try:
        first = next(iter(inspect.signature(value).parameters), "")
    except Exception:
        return None
    if first in ("environ", "scope"):
        return Host("handler", serve_wsgi if first == "environ" else serve_asgi)
    used = {
        str(getattr(member, "__module__", getattr(member, "__name__", ""))).partition(".")[0]
        for member in getattr(inspect.unwrap(value), "__globals__", {}).values()
        if inspect.isclass(member) or inspect.isfunction(member) or inspect.ismodule(member)
    }
    views: dict[str, Callable[[Any], int]] = {"django": _django, "aiohttp": _aiohttp_view}
    return next((Host("handler", serve) for name, serve in views.items() if name in used and first == "request"), None)


def in_request() -> AbstractContextManager[object]:
    """A helper of a Flask application may read the request or the application, whoever calls it."""
    is_needed = _flask_apps and hasattr(_flask_apps[-1], "url_map")
    return _flask_apps[-1].test_request_context() if is_needed else nullcontext()


def bare_flask() -> object:
    """An application that answers every path."""
    app = import_module("flask").Flask("host")
    app.add_url_rule("/<path:name>", "page", lambda name: "A page", methods=["GET", "POST"])
    return app


def _flask(app: Any) -> int:
    # The pages that it links to may be in modules that are not loaded.
    app.url_build_error_handlers.append(lambda _, endpoint, __: f"/{endpoint}")
    return serve_wsgi(app)


def _blueprint(blueprint: Any) -> int:
    app = import_module("flask").Flask(blueprint.import_name)
    app.register_blueprint(blueprint)
    return _flask(app)


def _starlette(app: Any) -> int:
    """FastAPI's dependencies that reach for a database or a login get stand-ins, where they would fail."""
    app.user_middleware = [entry for entry in app.user_middleware if not name_of_stand_in(entry.cls)]
    for route in routes_of(app):
        for dependency in getattr(getattr(route, "dependant", None), "dependencies", []):
            if _is_login(dependency) or isinstance(dependency.call, StandIn):
                app.dependency_overrides[dependency.call] = _supplier(dependency.name or "dependency")
    return serve_asgi(app)


def _is_login(dependency: Any) -> bool:
    return type(dependency.call).__module__.startswith("fastapi.security") or any(
        map(_is_login, dependency.dependencies)
    )


def _supplier(name: str) -> Function:
    return lambda: answer_to(name)


def _router(router: Any) -> int:
    app = import_module("fastapi").FastAPI()
    app.include_router(router)
    return _starlette(app)


def _django(view: Function) -> int:
    """A view that is mounted alone has no route, so the input gives each parameter that it takes."""
    import_module("django").setup()
    parameters = list(inspect.signature(view).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD and each.default is each.empty]
    handler = import_module("django.core.handlers.wsgi").WSGIHandler()
    handler._middleware_chain = import_module("django.core.handlers.exception").convert_exception_to_response(
        lambda request: _rendered(view(request, **{name: ask(f"params.{name}", "page", "1") for name in names}))
    )
    return serve_wsgi(handler)


def _rendered(response: Any) -> object:
    """A stand-in that the view returns, such as another framework's reply, is an empty success."""
    if name_of_stand_in(response):
        return import_module("django.http").HttpResponse()
    return response.render() if hasattr(response, "render") else response


def _aiohttp(app: Any) -> int:
    web = import_module("aiohttp.web")
    runner = web.AppRunner(app, access_log=None)
    LOOP.run_until_complete(runner.setup())
    LOOP.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    return int(runner.addresses[0][1])


def _aiohttp_routes(routes: Any) -> int:
    app = import_module("aiohttp.web").Application()
    app.add_routes(routes)
    return _aiohttp(app)


def _aiohttp_view(view: Function) -> int:
    return _aiohttp_routes([import_module("aiohttp.web").route("*", "/{name:.*}", view)])


def _tornado(app: Any) -> int:
    sockets = import_module("tornado.netutil").bind_sockets(0, "127.0.0.1")

    async def start() -> None:
        import_module("tornado.httpserver").HTTPServer(app).add_sockets(sockets)

    LOOP.run_until_complete(start())
    return int(sockets[0].getsockname()[1])
