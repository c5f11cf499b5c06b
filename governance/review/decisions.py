"""Deciding a case, having a second reviewer confirm it, and taking it back."""

from typing import Any
from uuid import UUID

from django.db import transaction
from pydantic import Field

from governance.access.grants import grants
from governance.access.principals import Principal, labels
from governance.access.redacting import redact
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, Invalid
from governance.inputs import Name, Reason, parse
from governance.lifecycle import states
from governance.lifecycle.cases import reopen, set_status
from governance.models import (
    CaseStatus,
    Decision,
    DecisionState,
    Memory,
    Queue,
    ReviewCase,
    Transition,
)
from governance.review.actions import ACTIONS, Options, Request, check_action
from governance.review.cases import get_case, members_of, standing_decision
from governance.review.claims import comment
from governance.review.people import acts_as, is_only_reviewer, person_of
from governance.review.rules import APPROVAL_RULES


class Choice(Options):
    action: Name
    reason: Reason
    confirms: UUID | None = Field(
        default=None, description="The proposed decision that you saw. 409 if it has changed."
    )


def decide(principal: Principal, case_id: UUID, choice: Choice, *, batch: UUID | None = None) -> ReviewCase:
    """Where policy asks for a second reviewer, the first call proposes, and another person's same action confirms."""
    case = get_case(principal, case_id)
    members = _writable_members(principal, case)
    _require_open(principal, case)
    options = Options.model_construct(**{name: getattr(choice, name) for name in Options.model_fields})
    check_action(case.queue, choice.action, options)
    proposal = standing_decision(case) if case.proposed_by else None
    decision = Decision(
        tenant_id=case.tenant_id,
        case=case,
        action=choice.action,
        reason=redact(principal.tenant, choice.reason),
        options=_storable(principal, options),
        decided_by=principal.ref,
        batch=batch,
    )
    confirmed = _confirmed(principal, case, proposal, decision, choice.confirms)
    if confirmed and confirmed.options != decision.options and not choice.confirms:
        raise Invalid(
            "The proposal has details, such as an edited text. Choose Confirm on its own page, or send `confirms`."
        )
    request = Request(principal, case, members, parse(Options, confirmed.options) if confirmed else options)
    decision.own_write = choice.action == "approve" and _is_own_write(principal, request.held)
    change = ACTIONS[choice.action].plan(request)

    with transaction.atomic():
        _lock_unchanged(principal, case, members, proposal)
        if confirmed:
            decision = _confirm(principal, confirmed, decision)
        else:
            if proposal:
                case.decisions.filter(id=proposal.id).update(state=DecisionState.DECLINED, undone_by=principal.ref)
            if needs_second_person(principal, case) or _writes_past_approval(principal, members, decision):
                decision.state = DecisionState.PROPOSED
            decision.save(force_insert=True)
        if decision.own_write:
            record(principal, "case.self_approved", case.id, reason="only_reviewer", decision=decision.id)
        if decision.state == DecisionState.PROPOSED:
            _set_proposer(case, person_of(principal))
            record(principal, "case.proposed", case.id, reason=decision.action, decision=decision.id)
        else:
            _set_proposer(case, "")
            proposer = confirmed.decided_by if confirmed else None
            set_status(principal, case, CaseStatus.DECIDED, decision.action, decision=decision.id, proposer=proposer)
            change(states.Why(decision.action, decision.reason, decision.id))
    return case


def needs_second_person(principal: Principal, case: ReviewCase) -> bool:
    """A quarantined write that also needed approval must not get by with fewer reviewers than a clean one."""
    queues = principal.policy.second_person
    also_for_approval = case.queue == Queue.POISON and any(
        finding["rule"] in APPROVAL_RULES for finding in case.findings
    )
    return case.queue in queues or (also_for_approval and Queue.APPROVAL in queues)


def _writes_past_approval(principal: Principal, members: list[Memory], decision: Decision) -> bool:
    """A merge in the reviewer's own words is new text, so it needs as many people as a write to its scope."""
    policy = principal.policy
    is_worded = decision.action == "merge" and "text" in decision.options
    is_guarded = policy.hold_all_writes or grants(policy.approval_scopes).cover(members[0].scope.name)
    return is_worded and is_guarded and Queue.APPROVAL in policy.second_person


@transaction.atomic
def undo(principal: Principal, case_id: UUID, reason: str, *, only: UUID | None = None) -> ReviewCase:
    """Take back the case's decision, or withdraw its proposal. With `only`, refuse if that is a different one."""
    case = get_case(principal, case_id)
    lock_scopes(memory.scope for memory in _writable_members(principal, case))
    case.refresh_from_db()
    decision = standing_decision(case)
    if decision is None or (only and only not in (decision.id, decision.batch)):
        raise Conflict("This decision no longer stands, so there is nothing to undo.")
    if decision.state == DecisionState.PROPOSED:
        decision.state = DecisionState.WITHDRAWN
        _set_proposer(case, "")
    else:
        decision.state = DecisionState.UNDONE
        _require_reversible(principal, decision)
        states.undo(principal, decision.id, states.Why("decision_undone", reason))
        case.refresh_from_db()
        reopen(principal, case, "decision_undone")
    decision.undone_by = principal.ref
    decision.save(update_fields=["state", "undone_by"])
    comment(principal, case, reason)
    record(principal, f"decision.{decision.state}", decision.id, reason=decision.action, case=case.id)
    return case


def _writable_members(principal: Principal, case: ReviewCase) -> list[Memory]:
    members = list(members_of(case))
    for scope in {memory.scope.name for memory in members}:
        principal.require_write(scope)
    return members


def _require_open(principal: Principal, case: ReviewCase) -> None:
    if case.status == CaseStatus.CLOSED:
        raise Conflict("This case has closed itself: its memory changed, and nothing is left to decide.")
    if case.status == CaseStatus.DECIDED:
        decision = standing_decision(case)
        ref = decision.decided_by if decision else ""
        by = f" ({decision.action}, by {labels(principal.tenant, [ref])[ref]})" if decision else ""
        raise Conflict(f"This case is already decided{by}.")


def _storable(principal: Principal, options: Options) -> dict[str, Any]:
    stored = options.model_dump(mode="json", exclude_none=True)
    return stored | ({"text": redact(principal.tenant, options.text)} if options.text else {})


def _confirmed(
    principal: Principal, case: ReviewCase, proposal: Decision | None, decision: Decision, seen: UUID | None
) -> Decision | None:
    """The proposal that this decision agrees with."""
    if seen and (proposal is None or proposal.id != seen):
        raise Conflict("The proposal that you saw has been changed or withdrawn.")
    if proposal is None or proposal.action != decision.action or decision.options not in ({}, proposal.options):
        return None
    if case.proposed_by == person_of(principal) or acts_as(principal, [proposal.decided_by]):
        raise Forbidden("You proposed this decision, in person or with a key. Another reviewer must confirm it.")
    return proposal


def _is_own_write(principal: Principal, held: list[Memory]) -> bool:
    is_own = acts_as(principal, (memory.writer for memory in held))
    if is_own and not is_only_reviewer(principal):
        raise Forbidden("You wrote this, in person or with a key. Another reviewer must approve it.")
    return is_own


def _lock_unchanged(principal: Principal, case: ReviewCase, members: list[Memory], proposal: Decision | None) -> None:
    """Of two simultaneous decisions, the second waits here and then finds the case decided."""
    lock_scopes(memory.scope for memory in members)
    case.refresh_from_db(fields=["status", "proposed_by"])
    _require_open(principal, case)
    if proposal != (standing_decision(case) if case.proposed_by else None):
        raise Conflict("Another reviewer has just proposed or withdrawn a decision on this case. Look at it again.")
    if dict(case.memories.values_list("id", "status")) != {memory.id: memory.status for memory in members}:
        raise Conflict("A memory of this case has just changed. Look at it again.")


def _confirm(principal: Principal, proposal: Decision, second: Decision) -> Decision:
    proposal.state, proposal.confirmed_by = DecisionState.APPLIED, principal.ref
    proposal.batch = second.batch
    proposal.save(update_fields=["state", "confirmed_by", "batch"])
    comment(principal, second.case, second.reason)
    return proposal


def _set_proposer(case: ReviewCase, person: str) -> None:
    if case.proposed_by != person:
        case.proposed_by, case.claimed_by, case.claimed_until = person, "", None
        case.save(update_fields=["proposed_by", "claimed_by", "claimed_until"])


def _require_reversible(principal: Principal, decision: Decision) -> None:
    """Undoing only part of a decision could leave a memory in use beside its own successor."""
    steps = Transition.objects.filter(tenant_id=decision.tenant_id, cause=decision.id, undone=False).order_by("id")
    outcomes = {
        row[0]: row[1:] for row in steps.values_list("memory", "after", "memory__status", "memory__scope__name")
    }
    for left_as, status, scope in outcomes.values():
        if not principal.write.cover(scope):
            raise Forbidden("This decision changed a scope that you have no grant to write to.")
        if not states.stands(left_as, status):
            raise Conflict(f"A memory of this decision has since become {status}. Undo that first.")
