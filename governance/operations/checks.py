"""What an installation depends on. Each check returns what it found, or raises Unavailable with the fix."""

import shutil
import stat
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from governance.audit.keys import check_keys
from governance.errors import Unavailable
from governance.inference.names import DEFAULT_MODEL
from governance.models import AuditEvent, Tenant
from governance.operations.logs import error_code
from governance.storage.servers import unpooled_connection
from memory_admin.home import folder, home

_FREE_BYTES_TO_WRITE, _FREE_BYTES_ADVISED = 2**20, 500 * 2**20
_DISK_FULL = ("ENOSPC", "SQLITE_FULL", "53100")  # the last is PostgreSQL's


def database() -> str:
    try:
        with closing(unpooled_connection()) as separate, separate.cursor() as cursor:
            cursor.execute("SELECT 1" + connection.features.bare_select_suffix)
    except (Error, ImproperlyConfigured) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(f"Cannot use the database ({cause}). Check DATABASE_URL and its server.") from None
    return connection.display_name


def describe_outage(error: BaseException) -> str:
    """For a caller whose request met an error of the database or the disk."""
    what = "The server's disk is full" if error_code(error) in _DISK_FULL else "The database is unavailable"
    return f"{what}. The request was carried out whole or not at all; try again."


def broker() -> str:
    from memory_admin.celery import app

    try:
        with app.connection_for_write(connect_timeout=2) as link:
            link.ensure_connection(max_retries=0)
    except Exception as error:
        raise Unavailable(f"Cannot reach the broker ({error}). Check REDIS_URL, and that Redis is running.") from None
    return "Redis" if settings.REDIS_URL else "embedded"


def embedder() -> str:
    from governance.inference.embedder import default_encoder

    default_encoder()
    return DEFAULT_MODEL


def _is_set_up() -> bool:
    database()
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _keys() -> str:
    for path in folder("keys").iterdir():
        if stat.S_IMODE(path.stat().st_mode) & 0o077:
            raise Unavailable(f"Others can read {path}. Run: chmod 600 {path}")
    if not _is_set_up():
        return "the database is empty or behind, and is set up at the next start"
    check_keys()
    return "they match the database"


def _disk(least: int) -> str:
    free = shutil.disk_usage(home()).free
    if free < least:
        raise Unavailable(f"Only {free // 2**20} MB are free under {home()}. Writes need room.")
    return f"{free // 2**30} GB free under {home()}"


def _judge() -> str:
    from governance.inference.judge import judge

    judge("The shop opens at nine.", "The shop opens at ten.", 0.9)
    return "loaded"


def _chat_model() -> str:
    from governance.inference.chat import configured_chat

    if chat := configured_chat():
        chat.complete("Answer with one word.", "Say yes.")
        return "it answers"
    return "none configured; local models do the work"


def _worker() -> str:
    stale = {"seq": None, "created_at__lt": timezone.now() - timedelta(minutes=1)}
    if _is_set_up() and AuditEvent.objects.filter(tenant__in=Tenant.objects.values("id"), **stale).exists():
        raise Unavailable("Work has waited over a minute. Start `memory-admin serve`, or `worker` and `scheduler`.")
    return "nothing is overdue"


Check = Callable[[], str]

FOR_WRITES: dict[str, Check] = {
    "database": database,
    "embedder": embedder,
    "disk": partial(_disk, _FREE_BYTES_TO_WRITE),
}
FOR_READINESS: dict[str, Check] = FOR_WRITES | {"broker": broker}
ALL: dict[str, Check] = FOR_READINESS | {
    "keys": _keys,
    "disk": partial(_disk, _FREE_BYTES_ADVISED),
    "judge": _judge,
    "chat model": _chat_model,
    "worker": _worker,
}


def run(checks: dict[str, Check]) -> dict[str, tuple[bool, str]]:
    results = {}
    for name, check in checks.items():
        try:
            results[name] = True, check()
        except Unavailable as error:
            results[name] = False, str(error)
    return results
