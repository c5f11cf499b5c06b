"""What agents say of the memories that they were shown."""

from uuid import UUID

from django.db import transaction

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact_actor
from governance.audit.record import record
from governance.errors import NotFound
from governance.inputs import Actor, Input
from governance.lifecycle import states
from governance.models import Feedback, Memory, Outcome, Recall

_VOTES: dict[str, float] = {Outcome.HELPFUL: 1, Outcome.IRRELEVANT: -0.5, Outcome.STALE: -1, Outcome.HARMFUL: -1}


class FeedbackInput(Input):
    recall_id: UUID
    memory_id: UUID
    outcome: Outcome
    actor: Actor | None = None


@transaction.atomic
def give_feedback(principal: Principal, given: FeedbackInput) -> Feedback:
    recall = gate.one(gate.tenant_rows(principal, Recall, Can.USE).filter(reader=principal.ref), given.recall_id)
    if not recall.hits.filter(memory_id=given.memory_id).exists():
        raise NotFound("That recall did not return this memory.")
    (memory,) = states.locked([gate.memory(principal, given.memory_id)])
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
    return feedback


def _rescore(memory: Memory) -> None:
    """Each reporter has one vote, the latest, so repeating oneself moves nothing."""
    latest = dict(memory.feedback.order_by("id").values_list("reporter", "outcome"))
    memory.feedback_score = sum(_VOTES[outcome] for outcome in latest.values()) / (len(latest) + 1)
    memory.save(update_fields=["feedback_score", "revision"])
