"""The store for the database in use."""

from functools import cache

from governance.storage.base import Store
from governance.storage.embedded import EmbeddedStore


@cache
def store() -> Store:
    return EmbeddedStore()
