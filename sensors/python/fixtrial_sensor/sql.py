"""Reports the statements that reach a database driver."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from .hooks import Function, hook
from .report import may_report, report
from .values import plain_value, texts_in

STATEMENT = re.compile(
    r"(\s|\(|--.*\n|/\*[\s\S]*?\*/)*(select|insert|update|delete|with|replace|create|drop|alter|call)\b", re.I
)
MAX_TEXT = 8000

# Methods whose first argument is the statement. Drivers written in C are hooked where they hand out a connection.
SENDERS = {
    "postgres": [
        "psycopg:Cursor.execute",
        "psycopg:AsyncCursor.execute",
        "psycopg2.extras:DictCursor.execute",
        "psycopg2.extras:RealDictCursor.execute",
        "psycopg2.extras:NamedTupleCursor.execute",
        "pg8000.dbapi:Cursor.execute",
        "pg8000.native:Connection.run",
        *(f"asyncpg:Connection.{verb}" for verb in ("execute", "fetch", "fetchrow", "fetchval", "prepare")),
    ],
    "mysql": [
        "pymysql.cursors:Cursor.execute",
        "MySQLdb.cursors:BaseCursor.execute",
        "mysql.connector.cursor:MySQLCursor.execute",
        "mysql.connector.cursor_cext:CMySQLCursor.execute",
    ],
}


def install() -> None:
    for driver, targets in SENDERS.items():
        for target in targets:
            hook(target, partial(_send, driver))
    hook("sqlite3.dbapi2:connect", _connect_sqlite)
    hook("psycopg2:connect", _connect_psycopg2)


def note(driver: str, statement: object, *values: object) -> None:
    text = plain_value(statement)
    if isinstance(text, str) and STATEMENT.match(text) and may_report("sql"):
        report("sql", driver=driver, text=text[:MAX_TEXT], values=list(texts_in(plain_value(values))))


def _send(driver: str, send: Function, owner: object, /, *args: object, **options: object) -> object:
    note(driver, *(args or [None]), options)
    return send(owner, *args, **options)


def _connect_sqlite(connect: Function, *args: object, **options: object) -> object:
    connection = connect(*args, **options)
    connection.set_trace_callback(partial(note, "sqlite"))
    return connection


def _connect_psycopg2(connect: Function, *args: object, **options: object) -> object:
    connection: Any = connect(*args, **options)
    plain = connection.cursor_factory or type(connection.cursor())

    def execute(cursor: object, *args: object, **options: object) -> object:
        return _send("postgres", plain.execute, cursor, *args, **options)

    connection.cursor_factory = type(plain.__name__, (plain,), {"execute": execute})
    return connection
