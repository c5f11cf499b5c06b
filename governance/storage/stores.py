"""The store for the database in use."""

from functools import cache

from django.db import connection
from django.utils.module_loading import import_string

from governance.storage.base import Store

# By name, since each imports its own driver.
_STORES = {
    "sqlite": "governance.storage.embedded.EmbeddedStore",
    "postgresql": "governance.storage.postgres.store.PostgresStore",
    "oracle": "governance.storage.oracle.store.OracleStore",
}


@cache
def store() -> Store:
    return import_string(_STORES[connection.vendor])()
