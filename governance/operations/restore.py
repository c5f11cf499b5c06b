"""Loading a backup into an empty database of any kind."""

import zipfile
import zlib
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from governance.access.principals import OPERATOR, system
from governance.audit import chain
from governance.audit.checker import RESTORED
from governance.audit.record import record
from governance.audit.seal import head, seal
from governance.errors import Conflict, Invalid
from governance.models import Embedding, Tenant, User
from governance.models.paging import pages
from governance.models.prepared import insert
from governance.operations.backup import FOLDERS, FORMAT, MANIFEST
from governance.storage.stores import store
from memory_admin.home import folder, write_private

_BATCH = 1_000


def restore(path: Path) -> int:
    """Ids and the audit chain are kept, and the restore becomes the chain's next event. Returns the rows loaded."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = orjson.loads(archive.read(MANIFEST))
            if manifest.get("format") != FORMAT:
                raise KeyError(FORMAT)
            state = _schema_for(manifest)
            with transaction.atomic():
                models = [state.get_model(label) for label in manifest["tables"]]
                count = sum(_load(model, manifest["tables"][model._meta.label_lower], archive) for model in models)
                with connection.cursor() as cursor:
                    for statement in connection.ops.sequence_reset_sql(no_style(), models):
                        cursor.execute(statement)
                reached = _put_files_back(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, orjson.JSONDecodeError):
        raise Invalid(f"{path} is not a whole backup made by `memory-admin backup`. Nothing was restored.") from None
    call_command("migrate", verbosity=0)
    for embeddings in pages(Embedding.objects.select_related("memory"), _BATCH):
        store().save(embeddings)
    for tenant in Tenant.objects.all():
        start = head(tenant.id)
        through = start["seq"] if start else 0
        record(system(tenant, OPERATOR), RESTORED, tenant.id, through=through, had_reached=reached.get(tenant.id))
        seal(tenant.id)
    return count


def _schema_for(manifest: dict[str, Any]) -> Any:
    """Bring an empty database to the version that made the backup, and return that version's models."""
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model._default_manager.exists() for model in (Tenant, User)):
        raise Conflict("This database is in use. Restore into a new data folder, or an empty database.")
    executor = MigrationExecutor(connection)
    targets = [(app, name) for app, name in manifest["migrations"]]
    if not all(target in executor.loader.graph.nodes for target in targets):
        raise Conflict("This backup was made by a later version of Memory Admin. Upgrade first.")
    executor.migrate(targets)
    return executor.loader.project_state(targets).apps


def _load(model: type[Model], table: dict[str, Any], archive: zipfile.ZipFile) -> int:
    by_column = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_column[column] for column in table["columns"]]

    def row(line: bytes) -> Model:
        values = zip(fields, orjson.loads(line), strict=True)
        return model(**{field.attname: field.to_python(value) for field, value in values})

    model._default_manager.all().delete()  # a first start has made a signing key
    with archive.open(f"tables/{model._meta.label_lower}.jsonl") as file:
        while lines := list(islice(file, _BATCH)):
            insert(map(row, lines))
    return table["rows"]


def _put_files_back(archive: zipfile.ZipFile) -> dict[UUID, int]:
    """Returns how far each chain had got by this folder's own checkpoints, if it has any."""
    kept = {UUID(file.stem): chain.anchor(UUID(file.stem)) for file in folder("checkpoints").glob("*.json")}
    files = {
        folder(name) / Path(member).name: archive.read(member)
        for name in FOLDERS
        for member in archive.namelist()
        if member.startswith(f"{name}/")
    }
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        chain.anchor_path(tenant_id).unlink(missing_ok=True)
    for path, content in files.items():
        if path.exists() and (present := path.read_bytes()) != content:
            write_private(folder("replaced-keys") / path.name, present)  # they may belong to another database
        write_private(path, content)
    return {tenant_id: checkpoint["seq"] for tenant_id, checkpoint in kept.items() if checkpoint}
