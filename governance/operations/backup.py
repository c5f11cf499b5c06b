"""A backup: every table as of one moment, with the keys and kept checkpoints, in one zip for any database."""

import base64
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from governance.access.principals import OPERATOR, system
from governance.audit.record import record
from governance.models import Tenant
from governance.storage.snapshots import snapshot
from memory_admin.home import folder

FORMAT = "memory-admin-backup/1"
MANIFEST = "manifest.json"
FOLDERS = ("keys", "checkpoints")
_MADE_AFRESH = ("auth", "contenttypes", "sessions")


def backed_up_models() -> Iterator[type[Model]]:
    for model in apps.get_models(include_auto_created=True):
        if model._meta.managed and model._meta.app_label not in _MADE_AFRESH:
            yield model


def back_up(path: Path) -> int:
    """Safe while serving. Returns the number of rows."""
    for tenant in Tenant.objects.all():
        record(system(tenant, OPERATOR), "installation.backed_up", tenant.id)
    draft = path.with_name(f"{path.name}.partial")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                count = _fill(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return count


def _fill(archive: zipfile.ZipFile) -> int:
    # Before the snapshot, so that no kept checkpoint is ahead of the chain in it.
    for name in FOLDERS:
        for file in folder(name).glob("[!.]*"):
            archive.writestr(f"{name}/{file.name}", file.read_bytes())
    with snapshot():
        manifest = {
            "format": FORMAT,
            "made_at": timezone.now(),
            "migrations": MigrationLoader(connection).graph.leaf_nodes(),
            "tables": (tables := {model._meta.label_lower: _dump(model, archive) for model in backed_up_models()}),
        }
    archive.writestr(MANIFEST, orjson.dumps(manifest))
    return sum(table["rows"] for table in tables.values())


def _dump(model: type[Model], archive: zipfile.ZipFile) -> dict[str, Any]:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as file:
        for row in model._default_manager.order_by().values_list(*columns).iterator(chunk_size=2_000):
            file.write(orjson.dumps(row, default=_binary, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return {"columns": columns, "rows": count}


def _binary(value: bytes | memoryview) -> str:
    return base64.b64encode(value).decode()
