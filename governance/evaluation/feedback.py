"""What agents say of the memories that they were shown, and what follows from it."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal, system
from governance.access.redacting import redact_actor
from governance.audit.record import record
from governance.errors import Conflict, NotFound
from governance.evolution.promotion import promote
from governance.inputs import Actor, Input
from governance.lifecycle import states
from governance.lifecycle.cases import open_case
from governance.models import CaseStatus, Feedback, Memory, MemoryType, Outcome, Queue, Recall, Status

REPORTERS_TO_QUARANTINE = 3
QUIET_AFTER_REVIEW = timedelta(days=30)
_COMPLAINTS = (Outcome.STALE, Outcome.HARMFUL)
_VOTES: dict[str, float] = {Outcome.HELPFUL: 1, Outcome.IRRELEVANT: -0.5, Outcome.STALE: -1, Outcome.HARMFUL: -1}


class FeedbackInput(Input):
    recall_id: UUID
    memory_id: UUID
    outcome: Outcome
    actor: Actor | None = None


@transaction.atomic
def give_feedback(principal: Principal, given: FeedbackInput) -> Feedback:
    """On one's own recall. Sending the same again adds nothing."""
    recall = gate.one(gate.tenant_rows(principal, Recall, Can.USE).filter(reader=principal.ref), given.recall_id)
    if not recall.hits.filter(memory_id=given.memory_id).exists():
        raise NotFound("That recall did not return this memory.")
    shown = gate.scoped_rows(principal, Memory, Can.USE).exclude(status=Status.ERASED)
    (memory,) = states.locked([gate.one(shown, given.memory_id)])
    said_before = memory.feedback.filter(reporter=principal.ref, outcome=given.outcome)
    if repeat := said_before.filter(recall=recall).first():
        return repeat
    is_news = not said_before.exists() or (given.outcome in _COMPLAINTS and not _was_reviewed_lately(memory))
    feedback = Feedback.objects.create(
        tenant=principal.tenant,
        recall=recall,
        memory=memory,
        outcome=given.outcome,
        reporter=principal.ref,
        actor=redact_actor(principal.tenant, given.actor),
    )
    _rescore(memory)
    record(principal, "feedback.given", memory.id, reason=given.outcome, recall=recall.id)
    if is_news and memory.status == Status.ACTIVE:
        _follow_up(system(principal.tenant), memory, feedback)
        if given.outcome == Outcome.HELPFUL and _may_promote(principal, memory):
            with suppress(Conflict):  # the scope has that text as a lasting memory, and the vote still counts
                promote(system(principal.tenant), memory, states.Why("found_helpful", cause=feedback.id))
    return feedback


def _may_promote(principal: Principal, memory: Memory) -> bool:
    """Only where the reporter could have written the lasting memory with no approval."""
    needs_approval = principal.policy.hold_all_writes or MemoryType.SEMANTIC in principal.policy.approval_types
    return memory.type == MemoryType.WORKING and principal.write.cover(memory.scope.name) and not needs_approval


def _was_reviewed_lately(memory: Memory) -> bool:
    """A whole fleet may share one key, so a reviewer's answer silences its complaints only for a time."""
    lately = Q(status=CaseStatus.OPEN) | Q(
        status=CaseStatus.DECIDED, settled_at__gt=timezone.now() - QUIET_AFTER_REVIEW
    )
    return memory.cases.filter(lately, queue__in=(Queue.POISON, Queue.FEEDBACK)).exists()


def _rescore(memory: Memory) -> None:
    """Each reporter has one vote, the latest, so repeating oneself moves nothing."""
    said = memory.feedback.values_list("reporter", "outcome").annotate(last=Max("created_at")).order_by("last")
    latest = {reporter: outcome for reporter, outcome, _ in said}
    memory.feedback_score = sum(_VOTES[outcome] for outcome in latest.values()) / (len(latest) + 1)
    memory.save(update_fields=["feedback_score", "revision"])


def _follow_up(principal: Principal, memory: Memory, feedback: Feedback) -> None:
    findings = [{"rule": f"reported_{feedback.outcome}"}]
    if feedback.outcome == Outcome.HARMFUL and _unanswered_harmful_reporters(memory) >= REPORTERS_TO_QUARANTINE:
        (memory,) = states.change(principal, [memory], Status.QUARANTINED, states.Why("reported_harmful"))
        if not memory.cases.filter(queue=Queue.POISON, status=CaseStatus.OPEN).exists():
            open_case(principal, Queue.POISON, [memory], findings, about=feedback.id)
    elif feedback.outcome in _COMPLAINTS:
        _report(principal, memory, findings[0], feedback)


def _unanswered_harmful_reporters(memory: Memory) -> int:
    """Reports from before a reviewer last let the memory stand do not count again."""
    reports = memory.feedback.filter(outcome=Outcome.HARMFUL)
    decided = memory.cases.filter(status=CaseStatus.DECIDED, queue__in=(Queue.POISON, Queue.FEEDBACK))
    if last := decided.order_by("decisions__created_at").values_list("decisions__created_at", flat=True).last():
        reports = reports.filter(created_at__gt=last)
    return reports.values("reporter").distinct().count()


def _report(principal: Principal, memory: Memory, finding: dict[str, str], feedback: Feedback) -> None:
    for case in memory.cases.filter(queue=Queue.FEEDBACK, status=CaseStatus.OPEN):
        if case.findings and case.findings[0]["rule"].startswith("reported_"):
            case.findings = case.findings if finding in case.findings else [*case.findings, finding]
            case.save(update_fields=["findings"])
            return
    open_case(principal, Queue.FEEDBACK, [memory], [finding], about=feedback.id)
