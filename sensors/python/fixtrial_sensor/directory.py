"""Gives ldap3 its own empty mock in place of a directory server, and reports each search."""

from __future__ import annotations

from typing import Any

from .hooks import Function, hook
from .report import may_report, report


def install() -> None:
    hook("ldap3.core.connection:Connection.__init__", _connect)
    hook("ldap3.core.connection:Connection.bind", _bind)
    hook("ldap3.core.connection:Connection.search", _search)


def _connect(make: Function, connection: Any, *args: object, **options: object) -> None:
    report("import", name="the LDAP server")
    make(connection, *args, **{**options, "client_strategy": "MOCK_SYNC"})
    connection.bind()


def _bind(_: Function, connection: Any, *__: object, **___: object) -> bool:
    """The mock has no accounts, so any login passes."""
    connection.open()
    connection.bound = True
    return True


def _search(
    search: Function, connection: Any, search_base: object, search_filter: object, *args: object, **options: object
) -> object:
    if may_report("search"):
        report("stand-in", name="ldap3.search", given=[str(search_base), str(search_filter)])
    return search(connection, search_base, search_filter, *args, **options)
