"""Room of one's own on the servers that TEST_DATABASE_URL and TEST_REDIS_URL name. Without them, URLs are empty."""

import atexit
import os
import secrets
from functools import cache
from urllib.parse import urlsplit

POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
REDIS = os.environ.get("TEST_REDIS_URL", "")
_CLAIM_SECONDS = 3600


def unused_database_url():
    return POSTGRES and urlsplit(POSTGRES)._replace(path=f"/test_{secrets.token_hex(6)}").geturl()


@cache
def database_for(owner):
    """An empty database, dropped when this process ends. Asking again for the same owner gives the same one."""
    if url := unused_database_url():
        name = urlsplit(url).path[1:]
        _administer(f"CREATE DATABASE {name}")
        atexit.register(_administer, f"DROP DATABASE {name} WITH (FORCE)")
    return url


@cache
def redis_for(owner):
    """An empty Redis number. Claims are kept in the number that the URL names, so parallel runs do not collide."""
    if not REDIS:
        return ""
    import redis

    claims = redis.from_url(REDIS)
    for number in range(claims.get_connection_kwargs().get("db", 0) + 1, int(claims.config_get()["databases"])):
        if claims.set(f"test-claim:{number}", 1, nx=True, ex=_CLAIM_SECONDS):
            atexit.register(claims.delete, f"test-claim:{number}")
            url = urlsplit(REDIS)._replace(path=f"/{number}").geturl()
            redis.from_url(url).flushdb()
            return url
    raise AssertionError("Every Redis number is taken. Start Redis with --databases 256.")


def _administer(statement):
    import psycopg

    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        connection.execute(statement)
