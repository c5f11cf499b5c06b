"""Running an import: in short steps, each saved with the place that it reached."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.grants import ScopeName
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Refusal
from governance.hashing import keyed_digest
from governance.inputs import Input
from governance.models import Import, ImportState
from governance.transfer import arrivals, conversations, lines, relations, restoring
from governance.transfer.arrivals import Arrival
from governance.transfer.checking import Checked, check, survey
from governance.transfer.conversations import Conversation
from governance.transfer.feeds import Feed
from governance.transfer.formats.records import Notice, Skip
from governance.transfer.steps import RESUMABLE, Commit, Run
from governance.transfer.uploads import delete_upload

STEP_RECORDS = 32
UNFINISHED = (ImportState.UPLOADED, ImportState.RUNNING, ImportState.FAILED)
_NAME_CHARS = 200

_STEPS: dict[type, Callable[[Run, Sequence[Any]], Commit]] = {
    Arrival: arrivals.memories_step,
    Conversation: conversations.conversation_step,
    lines.MessageLine: conversations.messages_step,
    lines.MemoryLine: restoring.memories_step,
    lines.LinkLine: relations.links_step,
    lines.CaseLine: relations.cases_step,
}
_COUNTED_AS_READ = (Arrival, Conversation, lines.MemoryLine, Skip)


class Options(Input):
    scope: ScopeName | None = None  # for records that carry none
    format: str | None = None


def imports(principal: Principal) -> QuerySet[Import]:
    """An admin who may read only some scopes sees only their own imports."""
    rows = gate.tenant_rows(principal, Import, Can.ADMINISTER)
    return rows if principal.read.everything else rows.filter(started_by=principal.ref)


def new_import(principal: Principal, feed: Feed, scope: str | None, state: str) -> Import:
    """Unsaved."""
    principal.require(Can.ADMINISTER)
    if scope:
        principal.require_write(scope)
    name = redact(principal.tenant, feed.name)[:_NAME_CHARS]
    return Import(
        tenant=principal.tenant, name=name, format=feed.format, scope=scope or "", started_by=principal.ref, state=state
    )


def import_now(
    principal: Principal,
    feed: Feed,
    scope: str | None = None,
    *,
    dry_run: bool = False,
    on_progress: Callable[[Import], None] = lambda row: None,
) -> Import:
    """Import in this process, from where an earlier attempt at the same source stopped.

    A dry run takes every step and rolls it back.
    """
    row = new_import(principal, feed, scope, ImportState.RUNNING)
    row.total = survey(principal, feed, row.scope).records
    if feed.content_hash:
        row.fingerprint = keyed_digest(principal.tenant_id, feed.content_hash, feed.format, row.scope)
    if not dry_run:
        interrupted = imports(principal).filter(fingerprint=row.fingerprint, state__in=RESUMABLE)
        row = (interrupted.first() if row.fingerprint else None) or _begin(principal, row)
    for _ in advance(Run(principal, row, set() if dry_run else None), feed):
        on_progress(row)
    return row


@transaction.atomic
def _begin(principal: Principal, row: Import) -> Import:
    row.save()
    record(principal, "import.started", row.id, reason=row.format, records=row.total)
    return row


def advance(run: Run, feed: Feed) -> Iterator[None]:
    """Yields once it has found its place, and after each step. The caller may stop at any of them."""
    row = run.row
    try:
        remaining = islice(feed.records(), row.position, None)
        for number, batch in enumerate(_batches(check(run.principal, each, row.scope) for each in remaining)):
            if number == 0:
                yield
            _take_step(run, batch)
            yield
    except Exception as error:
        # Other exceptions' messages may quote the file.
        cause = str(error) if isinstance(error, Refusal) else f"Unexpected {type(error).__name__}."
        ours = Import.objects.filter(id=row.id, state__in=RESUMABLE, position=row.position)
        ours.update(state=ImportState.FAILED, error=redact(run.principal.tenant, cause), updated_at=timezone.now())
        raise
    if not run.is_dry:
        end(run.principal, row, ImportState.DONE)


def _batches(checked: Iterable[Checked]) -> Iterator[list[Checked]]:
    for kind, group in groupby(checked, key=type):
        size = 1 if kind is Conversation else STEP_RECORDS
        batch: list[Any] = []
        for each in group:
            if len(batch) == size or (isinstance(each, Arrival) and any(map(each.amends, batch))):
                yield batch
                batch = []
            batch.append(each)
        yield batch


def _take_step(run: Run, batch: list[Any]) -> None:
    kind = type(batch[0])
    commit = _STEPS[kind](run, batch) if kind in _STEPS else lambda: _report(run, batch)
    with run.transaction(advancing=len(batch)):
        commit()
        run.row.read += len(batch) if kind in _COUNTED_AS_READ else 0


def _report(run: Run, batch: list[Skip | Notice]) -> None:
    for each in batch:
        if isinstance(each, Skip):
            run.skip(each.where, each.why)
        else:
            run.notice(each.text)


@transaction.atomic
def end(principal: Principal, row: Import, state: str) -> None:
    """What is already stored stays. The upload goes, and so does what could open it."""
    cleared = {"state": state, "scope": "", "fingerprint": "", "upload_salt": "", "updated_at": timezone.now()}
    if Import.objects.filter(id=row.id, state__in=UNFINISHED).update(**cleared):
        action = "import.finished" if state == ImportState.DONE else "import.cancelled"
        record(principal, action, row.id, stored=row.stored, held=row.held, duplicates=row.duplicates)
    row.refresh_from_db()
    transaction.on_commit(lambda: delete_upload(row))


def report_of(row: Import) -> dict[str, Any]:
    unlisted = row.skipped_count - len(row.skipped)
    rest = [{"where": f"{unlisted} more records", "why": "Only the first are listed."}] if unlisted else []
    counts = {name: getattr(row, name) for name in ("read", "stored", "duplicates", "held")}
    return counts | {"skipped": row.skipped + rest}
