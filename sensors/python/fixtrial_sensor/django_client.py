"""Django's test client brings more than requests: rows that the test made, a login without a password, and no CSRF
check. A recorded request carries these in its Authorization header, and the service under trial is given them again.
"""

from __future__ import annotations

import json
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from importlib import import_module
from typing import Any

from .exchanges import note, wsgi_request
from .hooks import Function, hook
from .report import RECORDING

SCHEME = "Fixtrial "
MAX_ROWS_PER_MODEL = 40
# Servers refuse longer header lines.
MAX_HEADER = 8000
# Migrations fill these, or they mean nothing in another process.
NOT_CARRIED = ("contenttypes.", "auth.permission", "sessions.", "admin.")

_loaded: set[str] = set()


def install() -> None:
    if RECORDING:
        hook("django.test.client:ClientHandler.__call__", _record)
    else:
        hook("django.core.handlers.base:BaseHandler.get_response", _restore)
        hook("django.contrib.auth:get_user", _get_user)


def _record(handle: Function, handler: object, environ: dict[str, Any]) -> object:
    method, url, headers = wsgi_request(environ)
    payload = environ["wsgi.input"]
    body = payload.read()
    environ["wsgi.input"] = type(payload)(body)
    rows = _rows()
    response = handle(handler, environ)
    user = getattr(response.wsgi_request, "user", None)
    key = str(user.pk) if user and user.is_authenticated else None
    if key or "HTTP_AUTHORIZATION" not in environ:
        fitting = (header for header in (_packed(key, rows), _packed(key, "[]")) if len(header) < MAX_HEADER)
        headers = [(name, value) for name, value in headers if name != "AUTHORIZATION"]
        headers.append(("authorization", next(fitting)))
    reply = [*response.items(), *(("set-cookie", cookie.OutputString()) for cookie in response.cookies.values())]
    note(method, url, headers, body, response.status_code, reply, b"" if response.streaming else response.content)
    return response


def _packed(user: str | None, rows: str) -> str:
    return SCHEME + b64encode(zlib.compress(json.dumps([user, rows]).encode())).decode()


def _rows() -> str:
    models = import_module("django.apps").apps.get_models()
    carried = [model for model in models if model._meta.managed and not model._meta.label_lower.startswith(NOT_CARRIED)]
    try:
        rows = [row for model in carried for row in model._base_manager.all()[:MAX_ROWS_PER_MODEL]]
        return str(import_module("django.core.serializers").serialize("json", rows))
    except Exception:
        # Tests without a database forbid queries, each runner with an error of its own.
        return "[]"


def _restore(get_response: Function, handler: object, request: Any) -> object:
    header = request.META.get("HTTP_AUTHORIZATION", "")
    if header.startswith(SCHEME):
        del request.META["HTTP_AUTHORIZATION"]
        user, rows = json.loads(zlib.decompress(b64decode(header.removeprefix(SCHEME))))
        if rows not in _loaded:
            _loaded.add(rows)
            _load(rows)
        request._dont_enforce_csrf_checks = True
        if user:
            # Django REST framework reads this name too.
            request._force_auth_user = import_module("django.contrib.auth").get_user_model()(pk=user)
            with suppress(request._force_auth_user.DoesNotExist):
                request._force_auth_user = type(request._force_auth_user)._base_manager.get(pk=user)
    return get_response(handler, request)


def _load(rows: str) -> None:
    database = import_module("django.db")
    with database.connection.constraint_checks_disabled():
        for row in import_module("django.core.serializers").deserialize("json", rows, ignorenonexistent=True):
            # A row may clash with one that the project ships.
            with suppress(database.DatabaseError):
                row.save()


def _get_user(get_user: Function, request: object) -> object:
    return getattr(request, "_force_auth_user", None) or get_user(request)
