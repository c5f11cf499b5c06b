"""Mem0's update, delete and feedback."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.api.mem0.filters import read_filter
from governance.api.mem0.inputs import Edit, Rating
from governance.api.mem0.mapping import OWNERS, Json, as_mem0, outcome_of
from governance.api.mem0.reading import current_version, matches
from governance.errors import Conflict, Invalid, NotFound
from governance.evaluation.feedback import FeedbackInput, give_feedback
from governance.formation.forgetting import forget
from governance.formation.inputs import FactInput, Write
from governance.formation.write import write_memories
from governance.inputs import parse
from governance.models import ONCE_TRUE, Memory, Outcome, Recall
from governance.recall.answers import record_answer

_OUTCOMES = {"POSITIVE": Outcome.HELPFUL, "NEGATIVE": Outcome.IRRELEVANT, "VERY_NEGATIVE": Outcome.HARMFUL}
_DELETE_ROUNDS = 5
_KEPT_BY_AN_EDIT = ("text", "type", "source", "tags", "metadata", "importance", "observed_at", "valid_from")


def update(principal: Principal, edits: Sequence[tuple[UUID, Edit]]) -> list[Json]:
    """All or nothing. While an edit is held for review, the version before it stays in use."""
    writes = [_edited(current_version(principal, lineage), edit) for lineage, edit in edits]
    return [as_mem0(each.memory) | outcome_of(each.memory) for each in write_memories(principal, writes)]


def _edited(memory: Memory, edit: Edit) -> Write:
    fields = {name: getattr(memory, name) for name in _KEPT_BY_AN_EDIT}
    fields |= edit.model_dump(include={"text", "metadata"}, exclude_none=True)
    fields["valid_to"] = edit.valid_to if "expiration_date" in edit.model_fields_set else memory.expires_at
    if edit.timestamp:
        fields |= {"observed_at": edit.timestamp, "valid_from": None}
    if fields["text"] == memory.text:
        fields["facts"] = list(memory.facts.filter(inferred=False).values(*FactInput.model_fields))
    return parse(Write, fields | {"scope": memory.scope.name, "speaker": memory.speaker or None, "replaces": memory.id})


@transaction.atomic
def delete(principal: Principal, lineages: Sequence[UUID]) -> None:
    for memory in [current_version(principal, lineage) for lineage in lineages]:
        forget(principal, memory.id, ended_too=True)


def delete_matching(principal: Principal, given: Json) -> int:
    """Each memory is forgotten in a transaction of its own, so that a large scope does not hold up recalls."""
    principal.require(Can.USE)
    wanted = read_filter(principal, given)
    if wanted.owners is None:
        raise Invalid(f"A delete must name whose memories it means, by one of {', '.join(OWNERS)}; * is not enough.")
    count = 0
    for _ in range(_DELETE_ROUNDS):
        found = matches(principal, wanted, Q(status__in=ONCE_TRUE))
        if not found:
            return count
        for scope in set(found.values()):
            principal.require_write(scope)
        for memory_id in found:
            with suppress(Conflict, NotFound):  # merged or edited meanwhile: the next round finds what took its place
                forget(principal, memory_id, ended_too=True)
                count += 1
    raise Conflict(f"Deleted {count} memories, but others that match keep being written. Try again.")


@transaction.atomic
def rate(principal: Principal, rating: Rating) -> UUID:
    """Our feedback is about a recall: the key's latest that returned the memory, or else one recorded now."""
    memory = current_version(principal, rating.memory_id)
    if rating.feedback is None:
        raise Invalid("feedback: it cannot be withdrawn, but later feedback takes the place of earlier")
    recalls = gate.tenant_rows(principal, Recall, Can.USE).filter(reader=principal.ref, hits__memory=memory)
    recall = recalls.order_by("-id").first()
    if recall is None:
        recall = Recall()
        record_answer(principal, recall, [memory.scope], [{"id": memory.id, "score": 0}])
    given = FeedbackInput(recall_id=recall.id, memory_id=memory.id, outcome=_OUTCOMES[rating.feedback])
    return give_feedback(principal, given).id
