"""One action on many cases. Each gets a decision of its own, under the same rules as if it were decided alone."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from uuid_utils.compat import uuid7

from governance.access import gate
from governance.access.principals import Can, Principal, for_ref
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Refusal, TooLarge
from governance.lifecycle.jobs import AGAIN, Again, enqueue, report
from governance.models import CaseStatus, Decision, DecisionState, Job, ReviewBatch, ReviewCase
from governance.review.actions import ACTIONS, ACTIONS_OF
from governance.review.cases import STANDING, visible
from governance.review.claims import free_for
from governance.review.decisions import Choice, decide, undo

KIND = "decide_cases"
MOST_CASES = 20_000
SKIPPED = {
    "changed": "decided or changed in the meantime",
    "not_allowed": "for another reviewer to decide, such as your own writes",
    "incomplete": "with details that must be seen on the case's own page",
}
_CAUSES: dict[type[Refusal], str] = {
    Conflict: "changed",
    NotFound: "changed",
    Forbidden: "not_allowed",
    Invalid: "incomplete",
    TooLarge: "incomplete",
}
_SLICE = 20
_RESERVED = timedelta(minutes=15)


def decidable(principal: Principal, cases: QuerySet[ReviewCase], action: str) -> list[UUID]:
    """Those of the cases that are open, take this action, and that nobody else is looking at."""
    if action not in ACTIONS:
        raise Invalid(f"action: must be one of {', '.join(ACTIONS)}")
    queues = [queue for queue, actions in ACTIONS_OF.items() if action in actions]
    cases = cases.filter(free_for(principal), status=CaseStatus.OPEN, queue__in=queues)
    ids = list(cases.order_by("due_at", "id").values_list("id", flat=True)[: MOST_CASES + 1])
    if len(ids) > MOST_CASES:
        raise TooLarge(f"One bulk decision takes at most {MOST_CASES} cases. Narrow the filter.")
    return ids


def decide_many(
    principal: Principal,
    case_ids: Sequence[UUID],
    action: str,
    reason: str,
    *,
    expected: int | None = None,
    first: tuple[UUID, Choice] | None = None,
) -> ReviewBatch:
    """The first cases are decided before this returns, and the rest by the worker.

    `first` is a case that the others follow: if its decision is refused, none is made.
    """
    if expected is not None and expected != len(case_ids):
        raise Conflict(f"The count is now {len(case_ids)}, not the {expected} that you saw. Nothing was decided.")
    batch_id = uuid7()
    if first:
        decide(principal, *first, batch=batch_id)
        case_ids = [first[0], *case_ids]
    return _start(principal, case_ids, reason, id=batch_id, action=action)


def undo_many(principal: Principal, batch_id: UUID, reason: str) -> ReviewBatch:
    batch = get_batch(principal, batch_id)
    if batch.position < len(batch.case_ids):
        raise Conflict("This bulk decision is still being made. Undo it when it has finished.")
    standing = Decision.objects.filter(batch=batch.id, state__in=STANDING, case__in=visible(principal))
    case_ids = list(standing.order_by("-id").values_list("case_id", flat=True))
    if not case_ids:
        raise Conflict("None of these decisions still stands, so there is nothing to undo.")
    return _start(principal, case_ids, reason, action=batch.action, undoes=batch.id)


def get_batch(principal: Principal, batch_id: UUID) -> ReviewBatch:
    return gate.one(gate.tenant_rows(principal, ReviewBatch, Can.REVIEW), batch_id)


def describe_batch(batch: ReviewBatch) -> dict[str, Any]:
    proposed = Decision.objects.filter(batch=batch.id, state=DecisionState.PROPOSED).count()
    return {
        "id": batch.id,
        "action": batch.action,
        "undoes": batch.undoes,
        "count": len(batch.case_ids),
        "done": batch.position - sum(batch.skipped.values()),
        "proposed": proposed,
        "skipped": batch.skipped,
        "finished": batch.position == len(batch.case_ids),
    }


def run_batch(job: Job) -> Again | None:
    batch = ReviewBatch.objects.get(id=job.arguments["batch"])
    try:
        principal = for_ref(job.tenant, batch.requested_by)
    except Forbidden:
        batch.skipped["not_allowed"] = batch.skipped.get("not_allowed", 0) + len(batch.case_ids) - batch.position
        _advance(batch, len(batch.case_ids))
        raise
    _run_slice(principal, batch)
    report(job, progress=batch.position, total=len(batch.case_ids))
    return AGAIN if batch.position < len(batch.case_ids) else None


def _start(principal: Principal, case_ids: Sequence[UUID], reason: str, **fields: Any) -> ReviewBatch:
    batch = ReviewBatch(
        tenant_id=principal.tenant_id,
        reason=redact(principal.tenant, reason),
        requested_by=principal.ref,
        case_ids=[str(case_id) for case_id in case_ids],
        **fields,
    )
    with transaction.atomic():
        batch.save(force_insert=True)
        record(principal, "cases.batched", batch.id, reason=batch.action, count=len(case_ids), undoes=batch.undoes)
        # Not due yet: the worker takes over early only if this process dies during the first slice.
        job = enqueue(principal, KIND, run_at=timezone.now() + timedelta(minutes=1), batch=str(batch.id))
        for start in range(_SLICE, len(case_ids), 500):
            waiting = ReviewCase.objects.filter(id__in=case_ids[start : start + 500])
            waiting.update(claimed_by=_claimant(batch), claimed_until=timezone.now() + _RESERVED)
    _run_slice(principal, batch)
    if batch.position < len(case_ids):
        Job.objects.filter(id=job.id).update(run_at=timezone.now())
    else:
        job.delete()
    return batch


def _run_slice(principal: Principal, batch: ReviewBatch) -> None:
    case_ids = batch.case_ids[batch.position : batch.position + _SLICE]
    # Part of the slice may be done already: a flood's first case, or work before a crash.
    made = Decision.objects.filter(batch=batch.undoes or batch.id, case_id__in=case_ids)
    done = set((made.exclude(state__in=STANDING) if batch.undoes else made).values_list("case_id", flat=True))
    choice = Choice.model_construct(action=batch.action, reason=batch.reason)
    for case_id in [each for each in map(UUID, case_ids) if each not in done]:
        try:
            if batch.undoes:
                undo(principal, case_id, batch.reason, only=batch.undoes)
            else:
                decide(principal, case_id, choice, batch=batch.id)
        except tuple(_CAUSES) as refusal:
            cause = _CAUSES[type(refusal)]
            batch.skipped[cause] = batch.skipped.get(cause, 0) + 1
    _advance(batch, batch.position + len(case_ids))


@transaction.atomic
def _advance(batch: ReviewBatch, position: int) -> None:
    batch.position = position
    if position == len(batch.case_ids):
        batch.reason = ""
        reserved = ReviewCase.objects.filter(tenant_id=batch.tenant_id, claimed_by=_claimant(batch))
        reserved.update(claimed_by="", claimed_until=None)
    batch.save(update_fields=["position", "skipped", "reason"])


def _claimant(batch: ReviewBatch) -> str:
    return f"batch:{batch.id}"
