"""An import from the console: upload, preview, confirm, and then a job."""

import secrets
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Conflict
from governance.files.source import SourceFile
from governance.formation.inputs import Write
from governance.formation.retain import RetainRequest
from governance.lifecycle import jobs
from governance.models import Import, ImportState
from governance.transfer import lines
from governance.transfer.checking import Checked, check, survey
from governance.transfer.feeds import file_feed
from governance.transfer.importing import UNFINISHED, Options, end, imports, new_import
from governance.transfer.steps import Run
from governance.transfer.uploads import keep_upload, open_upload

JOB = "import"
PREVIEW_ROWS = 12
_PREVIEW_CHARS = 300


def stage(principal: Principal, file: SourceFile, options: Options) -> Import:
    """Until it is confirmed, the row's counts are those of the survey."""
    feed = file_feed(file, options.format or "")
    row = new_import(principal, feed, options.scope, ImportState.UPLOADED)
    found = survey(principal, feed, row.scope)
    run = Run(principal, row)
    for skip in found.first_skips:
        run.skip(skip.where, skip.why)
    for notice in found.notices:
        run.notice(notice)
    row.total, row.read, row.messages, row.skipped_count = found.records, found.memories, found.messages, found.skipped
    row.upload_salt = secrets.token_hex(32)
    with transaction.atomic():  # The row comes first, so that no file is ever left without one.
        row.save()
        record(principal, "import.uploaded", row.id, reason=row.format, records=row.total)
    keep_upload(row, file.rewound())
    return row


def preview(principal: Principal, row: Import) -> list[dict[str, Any]]:
    """The first memories and messages, redacted as they would be stored."""
    with open_upload(row) as file:
        checked = (check(principal, each, row.scope) for each in file_feed(file, row.format).records())
        shown = list(islice((part for each in checked for part in _parts(each)), PREVIEW_ROWS))
    record(principal, "import.viewed", row.id)
    return [part | {"text": redact(principal.tenant, part["text"])[:_PREVIEW_CHARS]} for part in shown]


def _parts(checked: Checked) -> list[dict[str, Any]]:
    if isinstance(checked, Write | lines.MemoryLine):
        return [{"scope": checked.scope, "kind": checked.type, "text": checked.text, "at": checked.observed_at}]
    if isinstance(checked, lines.MessageLine):
        return [
            {"scope": checked.scope, "kind": f"{checked.role} message", "text": checked.content, "at": checked.said_at}
        ]
    if isinstance(checked, RetainRequest):
        return [
            {"scope": checked.scope, "kind": f"{turn.role} message", "text": turn.content, "at": turn.at}
            for turn in checked.messages
        ]
    return []


@transaction.atomic
def start(principal: Principal, import_id: UUID) -> Import:
    """Confirm a preview, or resume an upload's import that failed."""
    row = gate.one(imports(principal), import_id)
    fields: dict[str, Any] = {"state": ImportState.RUNNING, "error": "", "updated_at": timezone.now()}
    if row.state == ImportState.UPLOADED:
        fields |= {"read": 0, "messages": 0, "skipped_count": 0, "skipped": []}
    is_waiting = row.upload_salt and (row.job is None or row.job.finished_at or row.state == ImportState.FAILED)
    if not is_waiting or not Import.objects.filter(id=row.id, updated_at=row.updated_at).update(**fields):
        raise Conflict("This import is not waiting to be started.")
    Import.objects.filter(id=row.id).update(job=jobs.enqueue(principal, JOB, import_id=str(row.id)))
    record(principal, "import.started", row.id, reason=row.format, records=row.total)
    return row


def cancel(principal: Principal, import_id: UUID) -> Import:
    row = gate.one(imports(principal), import_id)
    if row.state not in UNFINISHED:
        raise Conflict("This import has already ended.")
    if row.state == ImportState.UPLOADED:
        Import.objects.filter(id=row.id, state=row.state).update(read=0, messages=0)
    end(principal, row, ImportState.CANCELLED)
    return row
