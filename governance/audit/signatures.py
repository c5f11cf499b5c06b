"""Signed statements and the hash chain. Needs no database, so an outsider can use it with a public key alone."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import orjson
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key

from governance.errors import Invalid

Statement = dict[str, Any]

GENESIS = "0" * 64


def canonical(value: Any) -> bytes:
    """Compact UTF-8 JSON with sorted keys."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def chain_hash(previous: str, event: Mapping[str, Any]) -> str:
    content = {name: value for name, value in event.items() if name != "hash"}
    return hashlib.sha256(previous.encode() + canonical(content)).hexdigest()


def fingerprint(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()


def to_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def from_pem(pem: bytes) -> Ed25519PublicKey:
    try:
        key = load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise Invalid("The public key is not an Ed25519 key in PEM form, as `memory-admin audit public-key` prints.")
    return key


def signed_with(key: Ed25519PrivateKey, statement: Statement) -> Statement:
    """Every statement has a `type`, so that a signature over one kind cannot pass for another."""
    content = statement | {"key": fingerprint(key.public_key())}
    return content | {"signature": key.sign(canonical(content)).hex()}


class Keyring:
    """One public key that is trusted, and the keys that it leads to through rotations."""

    def __init__(self, trusted: Ed25519PublicKey, successions: Iterable[Statement] = ()) -> None:
        self._keys = {fingerprint(trusted): trusted}
        self._retired: set[str] = set()
        waiting = list(successions)
        while vouched := [each for each in waiting if self.has_signed(each, retired_too=True)]:
            waiting = [each for each in waiting if each not in vouched]
            for statement in vouched:
                self._learn(statement)

    def _learn(self, statement: Statement) -> None:
        if statement.get("type") not in ("successor", "predecessor"):
            return
        key = from_pem(str(statement.get("public_key")).encode())
        if fingerprint(key) not in self._keys:
            self._keys[fingerprint(key)] = key
            if statement["type"] == "predecessor" or statement["key"] in self._retired:
                self._retired.add(fingerprint(key))

    def has_signed(self, statement: Any, *, retired_too: bool = False) -> bool:
        """A key from before the trusted one may have leaked, so it counts only where the caller says so."""
        name = statement.get("key") if isinstance(statement, dict) else None
        if not isinstance(name, str) or name not in self._keys or (name in self._retired and not retired_too):
            return False
        content = {field: value for field, value in statement.items() if field != "signature"}
        try:
            self._keys[name].verify(bytes.fromhex(statement["signature"]), canonical(content))
        except (InvalidSignature, KeyError, TypeError, ValueError):
            return False
        return True
