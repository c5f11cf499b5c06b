"""Doing what only someone with full control of the database could."""

from contextlib import contextmanager

from django.db import connection

_TRIGGERS_OFF_AND_ON = {
    "postgresql": [("SET LOCAL session_replication_role = replica", "SET LOCAL session_replication_role = DEFAULT")],
    "oracle": [
        (f"ALTER TRIGGER {name} DISABLE", f"ALTER TRIGGER {name} ENABLE")
        for name in ("ma_audit_event_sealed", "ma_checkpoint_sealed")
    ],
}


@contextmanager
def unguarded_audit_table():
    """A database server refuses changes to sealed events, unless its triggers are off."""
    switches = _TRIGGERS_OFF_AND_ON.get(connection.vendor, [])
    with connection.cursor() as cursor:
        for off, _ in switches:
            cursor.execute(off)
        yield
        for _, on in switches:
            cursor.execute(on)
