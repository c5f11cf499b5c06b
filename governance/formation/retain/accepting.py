"""The request's half of retain: redact, keep what is new, and ask for its extraction."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from governance import limits
from governance.access.principals import Principal
from governance.access.redacting import redact_actor, redactor_of
from governance.access.scopes import open_scopes
from governance.audit.record import record
from governance.formation.drafts import episode_reference
from governance.formation.episodes import open_episode
from governance.formation.extract.passages import ROLE_SOURCES
from governance.formation.idempotency import Retry
from governance.formation.retain.inputs import MessageInput, RetainRequest
from governance.formation.retain.overlap import Turn, new_indexes, turn_of
from governance.formation.retain.report import empty_report
from governance.lifecycle import jobs
from governance.models import Episode, Job, Message, Source, Submission
from governance.models.prepared import increment, insert
from governance.redaction import Mark

KIND = "retain"
_LONGEST_BARE_ANSWER = 100
_QUESTION_TAIL = 80


def retain(principal: Principal, request: RetainRequest, *, idempotency_key: str | None = None) -> Job:
    """The queued job; `worker.finish` waits for it."""
    transcript = Transcript(principal, request)
    retry = Retry.of(principal, idempotency_key, [request])
    with transaction.atomic():
        open_scopes(principal.tenant, [request.scope])  # an attempt in flight ends first
        outcome = retry.outcome() if retry else None
        if outcome and (earlier := Job.objects.filter(id=outcome).first()):
            return earlier
        submission = transcript.store()
        job = jobs.enqueue(principal, KIND, submission=str(submission.id))
        total = submission.end_position - submission.next_position
        jobs.report(job, progress=0, total=total, result=empty_report(submission.episode_id))
        if retry and not outcome:
            retry.complete(str(job.id))
    return job


class Transcript:
    """Making one redacts what is new, so do that outside any transaction."""

    def __init__(self, principal: Principal, request: RetainRequest, *, is_imported: bool = False) -> None:
        principal.require_write(request.scope)
        self._principal, self._scope = principal, request.scope
        self._is_imported = is_imported
        self._key, self._name = episode_reference(principal.tenant, request.episode)
        self._sent = [message for message in request.messages if message.content.strip()]
        self._turns = [turn_of(principal.tenant_id, message) for message in self._sent]
        self._began = timezone.now() - timedelta(microseconds=len(self._sent))
        self._submission = _submission(principal, request)
        self._redacted: dict[int, Message] = {}
        self._new_messages()

    @transaction.atomic(savepoint=False)
    def store(self) -> Submission:
        """Add the new messages to the episode. Nothing extracts them until the submission is given to a job."""
        principal, submission = self._principal, self._submission
        scope = open_scopes(principal.tenant, [self._scope])[self._scope]
        messages = self._new_messages()
        episode = submission.episode = open_episode(scope, self._key, self._name)
        submission.end_position = increment(episode, "message_count", len(messages))
        submission.next_position = submission.end_position - len(messages)
        for position, message in enumerate(messages, submission.next_position):
            message.episode, message.position = episode, position
        insert([*messages, submission])
        record(principal, "episode.retained", episode.id, scope=scope.id, messages=len(messages))
        return submission

    def _new_messages(self) -> list[Message]:
        episodes = Episode.objects.filter(tenant=self._principal.tenant, key=self._key, scope__name=self._scope)
        stored = Message.objects.filter(episode__in=episodes).order_by("position")
        new = new_indexes(list(stored.values_list("role", "fingerprint")), self._turns)
        for at in set(new) - set(self._redacted):
            before = self._sent[at - 1].content if at else stored.values_list("content", flat=True).last() or ""
            now = self._began + timedelta(microseconds=at)  # keeps the order of messages that carry no time
            self._redacted[at] = _redacted(self._principal, self._sent[at], self._turns[at], before, now)
            self._redacted[at].utc_offset = self._utc_offset(self._sent[at].at)
        return [self._redacted[at] for at in new]

    def _utc_offset(self, at: datetime | None) -> int | None:
        if at is None:  # a live message was said just now, but a file's may be years old
            return None if self._is_imported else 0
        return int((at.utcoffset() or timedelta()) / timedelta(minutes=1))


def _redacted(principal: Principal, given: MessageInput, turn: Turn, before: str, now: datetime) -> Message:
    redactor = redactor_of(principal.tenant)
    if len(given.content) <= _LONGEST_BARE_ANSWER and before.rstrip().endswith(("?", ":")):
        # Only the question shows that "hunter2" is a password.
        answer, marks = redactor.json({before.rstrip("?: \n")[-_QUESTION_TAIL:]: given.content})
        (content,) = answer.values()
    else:
        content, marks = redactor.json(given.content)
    name, name_marks = redactor.json(given.name or "")
    return Message(
        tenant_id=principal.tenant_id,
        role=given.role,
        source=principal.capped(ROLE_SOURCES.get(given.role, Source.DOCUMENT)),
        name=name[: limits.NAME_CHARS],
        content=content,
        marks=_stored_marks(mark for mark in [*marks, *name_marks] if mark.placeholder in content + name),
        fingerprint=turn[1],
        said_at=given.at or now,
    )


def _submission(principal: Principal, request: RetainRequest) -> Submission:
    (tags, metadata), marks = redactor_of(principal.tenant).json([request.tags, request.metadata])
    actor = redact_actor(principal.tenant, request.actor)
    return Submission(
        tenant_id=principal.tenant_id,
        actor=actor,
        tags=tags,
        metadata=metadata,
        valid_to=request.valid_to,
        marks=_stored_marks(marks),
    )


def _stored_marks(marks: Iterable[Mark]) -> list[dict[str, str]]:
    by_digest = {mark.digest: mark for mark in marks}
    return [{"kind": mark.kind, "placeholder": mark.placeholder, "digest": mark.digest} for mark in by_digest.values()]
