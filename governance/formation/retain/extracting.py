"""The worker's half of retain: a slice of messages at a time, through the extractor and the write path."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta, timezone
from functools import partial

import regex
from django.db import transaction
from django.db.models import F

from governance import limits
from governance.access.principals import Principal, for_ref
from governance.formation import extract
from governance.formation.drafts import Draft, content_hash_of, identity_of, prepare_all
from governance.formation.extract.records import Dropped
from governance.formation.inputs import Write
from governance.formation.retain.report import extended
from governance.formation.retain.surroundings import hold_if_surroundings_are_suspect
from governance.formation.saving import save
from governance.inference.chat import configured_chat
from governance.inference.endpoint import Declined
from governance.inputs import parse
from governance.language.words import PLACEHOLDER
from governance.lifecycle import jobs
from governance.models import ERASED_SCOPE, Job, Message, Recall, RecallHit, Scope, ScopeKind, Submission

SLICE_MESSAGES = 40
SLICE_CHARACTERS = 20_000
CONTEXT_MESSAGES = 12
RECENT = timedelta(days=1)
RECENT_RECALLS = 500
RECALLS_COMPARED = 20


@dataclass(frozen=True)
class Slice:
    submission: Submission
    messages: list[Message]  # after a few earlier ones, as context
    end: int
    drafts: list[Draft]
    dropped: list[Dropped]


def extract_slice(job: Job) -> jobs.Again | None:
    submission = Submission.objects.select_related("episode__scope").filter(id=job.arguments["submission"]).first()
    if submission is None or submission.episode.scope.kind == ERASED_SCOPE:  # finished already, or erased
        job.refresh_from_db()
        job.result["erased"] = job.progress != job.total
        return None
    principal = for_ref(job.tenant, job.requested_by)
    piece = read_slice(principal, submission)
    for draft in piece.drafts:
        draft.batch = job.id
    with transaction.atomic():
        if not claim(piece):
            return jobs.AGAIN
        saved = save(principal, piece.drafts) if piece.drafts else []
        job.refresh_from_db()
        result = extended(job.result, saved, piece.dropped, [each.position for each in piece.messages])
        jobs.report(job, progress=job.progress + piece.end - submission.next_position, result=result)
    return jobs.AGAIN if piece.end < submission.end_position else None


def read_slice(principal: Principal, submission: Submission) -> Slice:
    """Unsaved drafts from the submission's next messages. It runs models, so not inside a transaction."""
    messages, end = _next_messages(submission)
    said = [_as_said(message) for message in messages]
    read = partial(
        extract.extract,
        said,
        start=sum(each.position < submission.next_position for each in messages),
        recalled=_recently_recalled(principal, submission),
        owner="user" if submission.episode.scope.kind == ScopeKind.USER else "",
    )
    try:
        found = read(chat=configured_chat())
    except Declined:  # asking again would not help
        found = read(chat=None)
    drafts = prepare_all(principal, [_write(memory, submission) for memory in found.memories], inferred_facts=True)
    for draft, memory in zip(drafts, found.memories, strict=True):
        _attach(draft, memory, messages, submission)
    hold_if_surroundings_are_suspect(principal, said, found.memories, drafts)
    return Slice(submission, messages, end, drafts, found.dropped)


def claim(piece: Slice) -> bool:
    """Mark the slice as read, in the transaction that saves its drafts. The last one deletes the submission.

    False if another delivery has saved it, or any of it was erased, since it was read.
    """
    submission, scope = piece.submission, piece.submission.episode.scope
    # Locks the scope as `lock_scopes` does. An erasure takes its name at once, and its messages only later.
    if not Scope.objects.filter(id=scope.id, name=scope.name).update(revision=F("revision") + 1):
        return False
    contents = {message.id: message.content for message in piece.messages}
    if contents != dict(Message.objects.filter(id__in=contents).values_list("id", "content")):
        return False
    unread = Submission.objects.filter(id=submission.id, next_position=submission.next_position)
    return bool(unread.update(next_position=piece.end) if piece.end < submission.end_position else unread.delete()[0])


def _next_messages(submission: Submission) -> tuple[list[Message], int]:
    """The slice, after a few messages of context, and the position at which it ends."""
    first = submission.next_position
    end = min(first + SLICE_MESSAGES, submission.end_position)
    stored = submission.episode.messages.filter(position__gte=first - CONTEXT_MESSAGES, position__lt=end)
    messages: list[Message] = []
    size = 0
    for message in stored.order_by("position"):
        if size > SLICE_CHARACTERS:
            return messages, message.position
        messages.append(message)
        size += len(message.content) if message.position >= first else 0
    return messages, end


def _as_said(message: Message) -> extract.Message:
    at = message.said_at.astimezone(timezone(timedelta(minutes=message.utc_offset or 0)))
    return extract.Message(message.role, message.content, at, message.name, is_dated=message.utc_offset is not None)


def _recently_recalled(principal: Principal, submission: Submission) -> list[str]:
    """What this caller was shown for this scope or actor. Most callers leave the card out of their transcripts."""
    period = (submission.created_at - RECENT, submission.created_at)
    recalls = Recall.objects.filter(tenant=principal.tenant, created_at__range=period, reader=principal.ref)
    latest = recalls.order_by("-created_at").values_list("id", "scopes", "actor")[:RECENT_RECALLS]
    related = [
        recall_id
        for recall_id, scopes, actor in latest
        if str(submission.episode.scope_id) in scopes or actor == submission.actor
    ]
    hits = RecallHit.objects.filter(recall_id__in=related[:RECALLS_COMPARED])
    return list(dict.fromkeys(hits.order_by("rank").values_list("memory__text", flat=True)[: limits.K]))


def _write(memory: extract.Extracted, submission: Submission) -> Write:
    write = parse(
        Write,
        {
            "text": memory.text,
            "scope": submission.episode.scope.name,
            "episode": submission.episode.name[: limits.NAME_CHARS],
            "type": memory.type,
            "source": memory.source,
            "importance": memory.importance,
            "observed_at": memory.observed_at,
            "valid_to": submission.valid_to and max(submission.valid_to, memory.observed_at),
            "speaker": memory.speaker or None,
            "facts": [asdict(fact) for fact in memory.facts],
        },
    )
    dates = [f"{start.date()}/{(end - timedelta(days=1)).date()}" for start, end in memory.dates]
    # These were checked as they were sent. Placeholders may have made them longer since.
    write.tags, write.metadata = submission.tags, ({"dates": dates} if dates else {}) | submission.metadata
    return write


def _attach(draft: Draft, memory: extract.Extracted, messages: Sequence[Message], submission: Submission) -> None:
    """Give the draft what a direct write of the raw text would have had, and its evidence."""
    stored, episode = draft.memory, submission.episode
    known = {mark["placeholder"]: mark for span in memory.spans for mark in messages[span.position].marks}
    in_text = [known[each] for each in regex.findall(PLACEHOLDER, stored.text) if each in known]
    if in_text:
        stored.content_hash = content_hash_of(stored.tenant_id, stored.text, [mark["digest"] for mark in in_text])
    for field, marks in (("text", in_text), ("metadata", submission.marks)):
        stored.redactions += [{"field": field, "kind": m["kind"], "placeholder": m["placeholder"]} for m in marks]
        draft.digests.update(mark["digest"] for mark in marks)

    draft.episode = (episode.key, episode.name)
    stored.identity = identity_of(stored, draft.scope, episode.key)
    draft.actor = submission.actor
    draft.spans = [{"message": messages[at].position, "start": start, "end": end} for at, start, end in memory.spans]
