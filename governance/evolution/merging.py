"""Making one memory of several in the same scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from uuid_utils.compat import uuid7

from governance import limits
from governance.access.principals import SYSTEM, Principal
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.formation.drafts import Draft
from governance.formation.successors import derived_from, draft_successor, save_successor
from governance.inference.judge.lossless import plain_form
from governance.lifecycle import states
from governance.models import Evidence, Feedback, Memory, Status, trust
from governance.models.prepared import insert


@dataclass(frozen=True)
class Merge:
    parents: list[Memory]
    draft: Draft


def merge(principal: Principal, memories: Sequence[Memory], why: states.Why, *, text: str | None = None) -> Memory:
    """The parents become `replaced`. `states.undo` of `why.cause`, by default the result's id, reverses it all.

    Runs models, so not inside a transaction: `plan_merge` and `save_merge` are its two halves.
    """
    return save_merge(principal, plan_merge(principal, memories, text), why)


def fullest_text(memories: Sequence[Memory]) -> str:
    """Loses nothing: every wording that could mean something different, the most trusted and latest first."""
    texts: dict[str, str] = {}
    for memory in sorted(memories, key=lambda memory: (trust(memory.source), memory.observed_at), reverse=True):
        texts.setdefault(plain_form(memory.text), memory.text)
    return "\n".join(texts.values())


def plan_merge(principal: Principal, memories: Sequence[Memory], text: str | None = None) -> Merge:
    parents = sorted(set(memories), key=lambda memory: (memory.observed_at, memory.id))
    if len(parents) < 2:
        raise Invalid("A merge needs at least two memories.")
    if len({parent.scope_id for parent in parents}) > 1:
        raise Conflict("These memories are in different scopes, and a merge never carries text from one into another.")
    text = text or fullest_text(parents)
    if len(text) > limits.TEXT_CHARS:
        raise Invalid(f"text: required, since together the memories pass {limits.TEXT_CHARS} characters")
    # Wording is trusted as far as where it came from, and new wording as far as its least trusted parent.
    same_text = [parent.source for parent in parents if parent.text == text]
    source = max(same_text, key=trust) if same_text else min((parent.source for parent in parents), key=trust)
    lasting = [parent.type for parent in parents if parent.type != "working"] or [parents[-1].type]
    draft = draft_successor(principal, parents, text, parents[0].scope.name, source=source, type=lasting[-1])
    draft.links += derived_from(parents)
    if principal.ref == SYSTEM and draft.memory.status == Status.QUARANTINED:
        raise Conflict("The screen would hold the merged memory, so a person must merge these.")
    draft.approve()
    return Merge(parents, draft)


@transaction.atomic
def save_merge(principal: Principal, planned: Merge, why: states.Why) -> Memory:
    parents, merged = states.locked(planned.parents), planned.draft.memory
    if any(parent.status != Status.ACTIVE for parent in parents):
        raise Conflict("Only active memories can be merged.")
    why = replace(why, cause=why.cause or merged.id)
    merged.feedback_score = sum(parent.feedback_score for parent in parents) / (
        sum(parent.feedback_score != 0 for parent in parents) or 1
    )
    merged.last_used_at = max(filter(None, (parent.last_used_at for parent in parents)), default=None)
    # The parents go first, or a text that one of them has would count as its repeat.
    states.change(principal, parents, Status.REPLACED, why, superseded_by_id=merged.id)
    if not save_successor(principal, planned.draft, why).created:
        raise Conflict("Another memory in this scope already has the merged text. Merge with that one instead.")
    _carry_over(parents, merged)
    record(principal, "memory.merged", merged.id, reason=why.code, parents=[parent.id for parent in parents])
    return merged


def _carry_over(parents: Sequence[Memory], merged: Memory) -> None:
    """Copies, so that the parents are whole if the merge is undone. Of feedback, each reporter's last word."""
    votes = {vote.reporter: vote for vote in Feedback.objects.filter(memory__in=parents).order_by("id")}
    rows: list[Evidence | Feedback] = [*Evidence.objects.filter(memory__in=parents).order_by("id"), *votes.values()]
    for row in rows:
        row.id, row.memory = uuid7(), merged
    insert(rows)
