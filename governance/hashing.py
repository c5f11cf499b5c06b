"""Keyed digests. A bare hash of a short fact could be guessed; these need the installation's key."""

import hmac
from functools import lru_cache
from uuid import UUID

import orjson
from django.conf import settings


@lru_cache(maxsize=4096)
def tenant_key(tenant_id: UUID) -> bytes:
    return hmac.digest(settings.HASHING_KEY, tenant_id.bytes, "sha256")


def keyed_digest(tenant_id: UUID, *parts: object) -> str:
    return hmac.digest(tenant_key(tenant_id), orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), "sha256").hex()
