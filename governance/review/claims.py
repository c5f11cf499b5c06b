"""Sharing the queues: who is looking at a case, whose it is, and which one comes next.

A claim steers other reviewers and bulk decisions past a case. It is no lock: a deliberate decision counts.
"""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.access.principals import Principal, for_member
from governance.access.redacting import redact
from governance.audit.record import record
from governance.errors import Forbidden, Invalid
from governance.models import CaseComment, CaseStatus, ReviewCase
from governance.review.cases import decidable_by, get_case, may_decide, one_per_flood, visible
from governance.review.people import person_of, reviewing_members

LEASE = timedelta(minutes=2)
_TRIES = 5


def free_for(principal: Principal) -> Q:
    return Q(claimed_until=None) | Q(claimed_until__lte=timezone.now()) | Q(claimed_by=person_of(principal))


def waits_for(principal: Principal, case: ReviewCase) -> bool:
    """Looking at a case that somebody else must act on should not keep it from them."""
    person = person_of(principal)
    is_theirs = case.assigned_to in ("", person) and case.proposed_by != person
    return case.status == CaseStatus.OPEN and is_theirs and may_decide(principal, case)


@transaction.atomic(savepoint=False)
def claim(principal: Principal, case: ReviewCase) -> bool:
    """Take or renew the lease, giving up any other. False if the case is another's, settled, or only theirs to read."""
    person, now = person_of(principal), timezone.now()
    if not may_decide(principal, case):
        return False
    if case.claimed_by == person and case.claimed_until and case.claimed_until > now + LEASE * 0.9:
        return True
    won = ReviewCase.objects.filter(free_for(principal), id=case.id, status=CaseStatus.OPEN)
    if not won.update(claimed_by=person, claimed_until=now + LEASE):
        return False
    case.claimed_by, case.claimed_until = person, now + LEASE
    others = ReviewCase.objects.filter(tenant_id=case.tenant_id, claimed_by=person).exclude(id=case.id)
    others.update(claimed_by="", claimed_until=None)
    return True


def claim_next(principal: Principal, cases: QuerySet[ReviewCase], after: UUID | None = None) -> ReviewCase | None:
    """The most urgent of these that waits for this reviewer, or the most urgent beyond one that they skipped."""
    person = person_of(principal)
    waiting = one_per_flood(decidable_by(principal, cases.filter(status=CaseStatus.OPEN)))
    waiting = waiting.filter(free_for(principal), assigned_to__in=("", person)).exclude(proposed_by=person)
    if after and (skipped := visible(principal).filter(id=after).first()):
        waiting = waiting.filter(Q(due_at__gt=skipped.due_at) | Q(id__gt=skipped.id), due_at__gte=skipped.due_at)
    candidates = waiting.order_by("due_at", "id")[:_TRIES]
    return next((case for case in candidates if claim(principal, case)), None)


@transaction.atomic
def assign(principal: Principal, case_id: UUID, user_id: UUID | None) -> ReviewCase:
    """Keep a case for one member, or with None hand it back to everyone."""
    case = get_case(principal, case_id)
    if not may_decide(principal, case):
        raise Forbidden("You have no grant to write to this case's scopes, so you cannot assign it.")
    if user_id:
        member = reviewing_members(principal).filter(user_id=user_id).first()
        if member is None or not _may_take(for_member(member), case):
            raise Invalid("assignee: must be a reviewer or admin who may read and write this case's scopes")
    case.assigned_to, case.claimed_by, case.claimed_until = f"user:{user_id}" if user_id else "", "", None
    case.save(update_fields=["assigned_to", "claimed_by", "claimed_until"])
    record(principal, "case.assigned", case.id, assignee=case.assigned_to or None)
    return case


def _may_take(assignee: Principal, case: ReviewCase) -> bool:
    return decidable_by(assignee, visible(assignee)).filter(id=case.id).exists()


def comment(principal: Principal, case: ReviewCase, text: str) -> CaseComment:
    redacted = redact(principal.tenant, text)
    with transaction.atomic():
        added = CaseComment.objects.create(tenant_id=case.tenant_id, case=case, author=principal.ref, text=redacted)
        record(principal, "case.commented", case.id, comment=added.id)
    return added
