"""The installation's signing key: kept in the data folder, known to the database by its fingerprint."""

import hashlib
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from django.conf import settings
from django.db import transaction

from governance.audit.signatures import Keyring, Statement, fingerprint, signed_with, to_pem
from governance.errors import Unavailable
from governance.models import SigningKey
from memory_admin.home import folder, write_private


def _path(name: str) -> Path:
    return folder("keys") / f"signing-{name[:16]}.pem"


def _generate() -> Ed25519PrivateKey:
    key = Ed25519PrivateKey.generate()
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    write_private(_path(fingerprint(key.public_key())), pem)
    return key


def _hashing_fingerprint() -> str:
    return hashlib.sha256(b"fingerprint:" + settings.HASHING_KEY).hexdigest()


def _latest() -> SigningKey:
    if latest := SigningKey.objects.order_by("generation").last():
        return latest
    fields = {"fingerprint": fingerprint(_generate().public_key()), "hashing_fingerprint": _hashing_fingerprint()}
    return SigningKey.objects.get_or_create(generation=1, defaults=fields)[0]


def _other_keys(which: str) -> Unavailable:
    return Unavailable(
        f"This database was set up with a different {which} key. "
        f"Copy the keys folder of its installation to {folder('keys')}."
    )


def signing_key() -> Ed25519PrivateKey:
    expected = _latest().fingerprint
    key = load_pem_private_key(_path(expected).read_bytes(), None) if _path(expected).exists() else None
    if not isinstance(key, Ed25519PrivateKey) or fingerprint(key.public_key()) != expected:
        raise _other_keys("signing")
    return key


def check_keys() -> None:
    """With other keys, this process would miss every duplicate and break the chain."""
    if _latest().hashing_fingerprint != _hashing_fingerprint():
        raise _other_keys("hashing")
    signing_key()


def sign(statement: Statement) -> Statement:
    return signed_with(signing_key(), statement)


def public_key_pem() -> str:
    return to_pem(signing_key().public_key())


def successions() -> list[Statement]:
    return [
        each for pair in SigningKey.objects.order_by("generation").values_list("succession", flat=True) for each in pair
    ]


def keyring() -> Keyring:
    return Keyring(signing_key().public_key(), successions())


@transaction.atomic
def rotate() -> str:
    """Start signing with a new key, destroy the old one, and return the new fingerprint."""
    latest, old, new = _latest(), signing_key(), _generate()
    succession = [
        signed_with(old, {"type": "successor", "public_key": to_pem(new.public_key())}),
        signed_with(new, {"type": "predecessor", "public_key": to_pem(old.public_key())}),
    ]
    row = SigningKey.objects.create(
        generation=latest.generation + 1,
        fingerprint=fingerprint(new.public_key()),
        hashing_fingerprint=latest.hashing_fingerprint,
        succession=succession,
    )
    transaction.on_commit(_path(latest.fingerprint).unlink)
    return row.fingerprint
