"""The database and the shared cache."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import dj_database_url

from governance.errors import Invalid, Unavailable
from memory_admin.home import home

_SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",  # an acknowledged write survives power loss
    "secure_delete=ON",  # erased text does not linger in free pages
    "temp_store=MEMORY",
    "cache_size=-4000",  # for each thread, and dropped whenever another one writes
)
_MOST_CONNECTIONS = 16  # for each process; further threads queue for one
_WAIT_SECONDS = 5
# Both ends notice within a minute that the other's machine is gone, and so give up its locks or its threads.
_KEEPALIVES = {"keepalives_idle": 20, "keepalives_interval": 10, "keepalives_count": 3}
# Compiling a search takes longer than running it, and a large scope's lists should not spill to disk.
_SESSION = {"jit": "off", "work_mem": "32MB"} | {f"tcp_{name}": value for name, value in _KEEPALIVES.items()}
_URL_FORMS = "postgres://USER:PASSWORD@HOST:5432/DATABASE or oracle://USER:PASSWORD@HOST:1521/SERVICE"


def database_at(url: str) -> dict[str, Any]:
    """The message never repeats the URL, which holds a password."""
    servers = {"postgres": _postgresql, "postgresql": _postgresql, "oracle": _oracle}
    try:
        return servers[url.partition("://")[0]](url)
    except (KeyError, ValueError):
        raise Invalid(f"DATABASE_URL must read {_URL_FORMS}, with special characters percent-encoded.") from None


def _postgresql(url: str) -> dict[str, Any]:
    _require("postgres", "psycopg", "psycopg_pool")
    database: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    if not database["NAME"]:
        raise ValueError
    defaults = {
        # The pool doubles its pause between tries until reconnect_timeout, so a long one delays recovery by minutes.
        "pool": {"min_size": 1, "max_size": _MOST_CONNECTIONS, "timeout": _WAIT_SECONDS, "reconnect_timeout": 5},
        "connect_timeout": _WAIT_SECONDS,
        **_KEEPALIVES,
        "options": " ".join(f"-c {name}={value}" for name, value in _SESSION.items()),
    }
    return database | {"OPTIONS": defaults | database.get("OPTIONS", {})}


def _oracle(url: str) -> dict[str, Any]:
    _require("oracle", "oracledb")
    address = urlsplit(url)
    if not (address.username and address.hostname and address.path.strip("/")) or address.port == 0:
        raise ValueError
    import oracledb

    options = dict(parse_qsl(address.query))
    # By default the pool waits for a connection without end.
    waiting = {"getmode": oracledb.POOL_GETMODE_TIMEDWAIT, "wait_timeout": _WAIT_SECONDS * 1000}
    network = {"tcp_connect_timeout": _WAIT_SECONDS, "expire_time": 1}
    return {
        "ENGINE": "django.db.backends.oracle",
        # With HOST and PORT apart, Django would read the name as a SID.
        "NAME": f"{options.pop('protocol', 'tcp')}://{address.netloc.rpartition('@')[2]}{address.path}",
        "USER": unquote(address.username),
        "PASSWORD": unquote(address.password or ""),
        "OPTIONS": options | {"pool": {"min": 1, "max": _MOST_CONNECTIONS, "increment": 1, **waiting, **network}},
    }


def _require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise Unavailable(f"This DATABASE_URL needs its driver: pip install 'memory-admin[{extra}]'.")


def _embedded() -> dict[str, Any]:
    path = home() / "memory-admin.sqlite3"
    path.touch(mode=0o600)
    return {
        "ENGINE": "governance.storage.sqlite",
        "NAME": str(path),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "cached_statements": 512,
            "init_command": ";".join(f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS),
        },
    }


def _cache(url: str | None) -> dict[str, Any]:
    if not url:
        return {"BACKEND": "memory_admin.cache.LocalCache"}
    if not url.startswith(("redis://", "rediss://")):
        raise Invalid("REDIS_URL must read redis://:PASSWORD@HOST:6379/0, or rediss://… for TLS.")
    timeouts = {"socket_connect_timeout": 1, "socket_timeout": 1}
    return {
        "BACKEND": "memory_admin.cache.SharedCache",
        "LOCATION": [url],
        "KEY_PREFIX": "memory-admin",
        "OPTIONS": timeouts,
    }


DATABASES = {"default": database_at(_url) if (_url := os.environ.get("DATABASE_URL")) else _embedded()}

REDIS_URL = os.environ.get("REDIS_URL")
CACHES = {"default": _cache(REDIS_URL)}
