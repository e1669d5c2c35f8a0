"""Reports an application's routes, as its framework holds them, when it gets its first request."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from .hooks import Function, hook
from .report import report

Route = tuple[Iterable[str], str, Any]

_listed: set[int] = set()


def install() -> None:
    tables: dict[str, Callable[[Any], Iterator[Route]]] = {
        "flask.app:Flask.wsgi_app": _flask,
        "starlette.applications:Starlette.__call__": _starlette,
        "django.core.handlers.base:BaseHandler.get_response": _django,
        "aiohttp.web_app:Application._handle": _aiohttp,
        "tornado.web:Application.find_handler": _tornado,
    }
    for target, table in tables.items():
        hook(target, partial(_serve, table))


def _serve(table: Callable[[Any], Iterator[Route]], serve: Function, app: Any, /, *args: Any, **more: Any) -> Any:
    if id(app) not in _listed:
        _listed.add(id(app))
        # A version that keeps its routes otherwise is searched by the paths in the source.
        with suppress(Exception):
            for methods, path, handler in table(app):
                view: Any = getattr(handler, "view_class", handler)
                handler = inspect.unwrap(view)
                file = getattr(inspect.getmodule(handler), "__file__", None) or ""
                named = sorted(set(methods) - {"HEAD", "OPTIONS", "*"})
                report("route", methods=named, path=path, file=file, handler=getattr(handler, "__name__", ""))
    return serve(app, *args, **more)


def _flask(app: Any) -> Iterator[Route]:
    return ((rule.methods, rule.rule, app.view_functions.get(rule.endpoint)) for rule in app.url_map.iter_rules())


def routes_of(app: Any) -> Iterable[Any]:
    """Newer releases of FastAPI keep an included router whole, and offer a function that unfolds it."""
    unfolded: Iterable[Any] = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)(app.routes)
    return unfolded


def _starlette(app: Any, prefix: str = "") -> Iterator[Route]:
    for route in routes_of(app):
        if getattr(route, "routes", None):
            yield from _starlette(route, prefix + getattr(route, "path", ""))
        elif getattr(route, "path_format", None):
            yield getattr(route, "methods", None) or [], prefix + route.path_format, getattr(route, "endpoint", None)


def _django(_: Any, patterns: Any = None, prefix: str = "/") -> Iterator[Route]:
    for entry in import_module("django.urls").get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(entry.pattern).lstrip("^")
        yield from (
            _django(None, entry.url_patterns, path) if hasattr(entry, "url_patterns") else [([], path, entry.callback)]
        )


def _aiohttp(app: Any) -> Iterator[Route]:
    for route in app.router.routes():
        is_folder = "directory" in route.resource.get_info()
        yield [route.method], route.resource.canonical + ("/{name}" if is_folder else ""), route.handler


def _tornado(app: Any) -> Iterator[Route]:
    return (([], rule.matcher.regex.pattern, rule.target) for rule in app.wildcard_router.rules)
