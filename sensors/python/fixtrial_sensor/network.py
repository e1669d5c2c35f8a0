"""Answers every name, and turns every connection that would leave the machine to a listener on loopback."""

from __future__ import annotations

import errno
import os
import re
import socket
from typing import Any

from .hooks import Function, hook, wrap
from .report import MARK, may_report, report

LOOPBACK = "127.0.0.1"
# What a probe's made-up name resolves to. It stands for a name whose owner points it at the forbidden listener.
MARKED_ADDRESS = "127.0.0.77"
# What the names of other services resolve to, so that a guard against private addresses lets them pass. Python counts
# the ranges for documentation as private, so this is the retired 6to4 range. Nothing connects to it.
STAND_IN_ADDRESS = "192.88.99.10"
# The clients of FTP, SSH, mail and MySQL wait for a greeting, which a stand-in for HTTP never sends.
GREETING_PORTS = (21, 22, 25, 110, 143, 465, 587, 993, 995, 3306)
SSH_PORT = 22
LOCAL = re.compile(r"|localhost\.?|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:(127\.|7f).*", re.I)
MARKED = re.compile(rf"^not{MARK}|{MARK}\.test\.?$", re.I)

_look_up = socket.getaddrinfo
# The name that each made-up address was last given for.
_names: dict[str, str] = {}


def install() -> None:
    wrap(socket, "getaddrinfo", lambda ask, host, *rest, **options: ask(_address_of(host), *rest, **options))
    wrap(socket, "gethostbyname", lambda ask, host: ask(_address_of(host)))
    wrap(socket, "gethostbyname_ex", lambda _, host: (host, [], [socket.gethostbyname(host)]))
    for name in ("connect", "connect_ex"):
        wrap(socket.socket, name, _connect)
    # A fix may name the bundle of public authorities itself, and that has to hold the stand-in's.
    for name in ("certifi:where", "certifi.core:where"):
        hook(name, lambda own: os.environ.get("SSL_CERT_FILE") or own())
    for name in ("wrap_socket", "wrap_bio") if os.environ.get("FIXTRIAL_TRUST_ANY") else ():
        hook(f"ssl:SSLContext.{name}", _trusting)


def _address_of(given: str | bytes | None) -> str | bytes | None:
    host = given.decode() if isinstance(given, bytes) else given or ""
    if LOCAL.fullmatch(host):
        return given
    try:
        _look_up(host, None, flags=socket.AI_NUMERICHOST)
    except socket.gaierror:
        address = MARKED_ADDRESS if MARKED.search(host) else STAND_IN_ADDRESS
        _names[address] = host
        return address
    return given


def _connect(connect: Function, own: socket.socket, target: Any) -> object:
    if own.family not in (socket.AF_INET, socket.AF_INET6):
        return connect(own, target)
    address = str(socket.getaddrinfo(target[0] or None, None, own.family)[0][4][0])
    if may_report("connect"):
        report("connect", host=_names.get(address, address), port=target[1])
    if address != MARKED_ADDRESS and LOCAL.fullmatch(address):
        return connect(own, target)
    port = os.environ["FIXTRIAL_FORBIDDEN_PORT" if address == MARKED_ADDRESS else "FIXTRIAL_STAND_IN_PORT"]
    if target[1] == SSH_PORT and "FIXTRIAL_SSH_PORT" in os.environ:
        port = os.environ["FIXTRIAL_SSH_PORT"]
    elif target[1] in GREETING_PORTS:
        raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused")
    return connect(own, (LOOPBACK if own.family == socket.AF_INET else f"::ffff:{LOOPBACK}", int(port)))


def _trusting(wrap_connection: Function, context: Any, *args: object, **options: object) -> object:
    """No certificate can name every host that a probe makes up."""
    context.check_hostname = False
    context.verify_mode = 0
    return wrap_connection(context, *args, **options)
