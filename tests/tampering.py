"""Doing what only someone with full control of the database could."""

from contextlib import contextmanager

from django.db import connection


@contextmanager
def unguarded_audit_table():
    """PostgreSQL refuses changes to sealed events, unless its triggers are off."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL session_replication_role = replica")
        yield
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL session_replication_role = DEFAULT")
