"""Secrets in the database: a digest of those that we only check, and those that we need back encrypted."""

import base64
import hashlib
import hmac

from cryptography.fernet import Fernet
from django.conf import settings


def secret_digest(secret: str) -> str:
    """For long random secrets only: it is too quick for passwords."""
    return hashlib.sha256(secret.encode()).hexdigest()


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    return _cipher().decrypt(stored).decode()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hmac.digest(settings.HASHING_KEY, b"secrets at rest", "sha256")))
