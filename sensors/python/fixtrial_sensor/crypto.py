"""Reports each hash that data goes through, and each cipher that encrypts."""

from __future__ import annotations

from functools import partial
from typing import Any

from .hooks import Function, hook
from .report import MARK, may_report, report

HASHES = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_512", "blake2b", "blake2s"]
SLOW_HASHES = ["hashlib:scrypt", "bcrypt:hashpw", "argon2.low_level:hash_secret"]
# Fewer rounds than this make a key derivation as quick to guess against as a plain hash.
MIN_ROUNDS = 10_000


def install() -> None:
    for name in [*HASHES, "new"]:
        hook(f"hashlib:{name}", _make_hash)
    for target in SLOW_HASHES:
        hook(target, partial(_noting, "slow-hash"))
    hook("hashlib:pbkdf2_hmac", _derive)
    hook("hmac:HMAC.__init__", _make_hmac)
    hook("cryptography.hazmat.primitives.hashes:Hash", _make_hash)
    hook("cryptography.hazmat.primitives.ciphers.base:Cipher.encryptor", _encrypt)


def note(primitive: str, *data: object) -> None:
    marked = any(isinstance(part, (bytes, bytearray)) and MARK.encode() in part for part in data)
    if may_report("crypto"):
        report("crypto", primitive=primitive, marked=marked)


class _WatchedHash:
    """Stands in for a hash object, whose own methods cannot be replaced."""

    def __init__(self, made: Any) -> None:
        self._made = made
        self.name = getattr(made, "algorithm", made).name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made, name)

    def update(self, data: object) -> None:
        note(self.name, data)
        self._made.update(data)


def _make_hash(make: Function, *args: object, **options: object) -> object:
    made = _WatchedHash(make(*args, **options))
    note(made.name, *args, *options.values())
    return made


def _noting(primitive: str, run: Function, *args: object, **options: object) -> object:
    note(primitive, *args, *options.values())
    return run(*args, **options)


def _derive(derive: Function, *args: Any, **options: Any) -> object:
    rounds = options["iterations"] if "iterations" in options else args[3]
    return _noting("quick-pbkdf2" if rounds < MIN_ROUNDS else "slow-hash", derive, *args, **options)


def _make_hmac(make: Function, made: Any, key: object, msg: object = None, digestmod: object = "") -> None:
    # With the watched constructor, the inner hash would be reported as if it stood alone.
    make(made, key, msg, getattr(digestmod, "__wrapped__", digestmod))
    note(made.name, key, msg)


def _encrypt(start: Function, cipher: Any) -> object:
    if may_report("crypto"):
        report("crypto", primitive=f"{cipher.algorithm.name}-{getattr(cipher.mode, 'name', '')}".lower())
    return start(cipher)
