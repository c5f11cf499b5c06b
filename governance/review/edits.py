"""A reviewer's correction of a memory that is in use."""

from typing import Any
from uuid import UUID

from django.db import transaction
from pydantic import Field

from governance.access.principals import Principal
from governance.errors import Conflict, Invalid
from governance.formation.successors import draft_successor, save_successor
from governance.inputs import Text
from governance.lifecycle import states
from governance.models import HELD, Memory, Status
from governance.review.claims import comment
from governance.review.suppression import Reasoned, changeable


class Edit(Reasoned):
    text: Text
    keep_facts: bool = Field(True, description="False if its facts do not hold for the new text.")


def edit(principal: Principal, memory_id: UUID, request: Edit) -> Memory:
    """The new version. The screen and policy may hold it like any write, and the original then stays in use."""
    original = changeable(principal, memory_id)
    if original.status != Status.ACTIVE:
        raise Conflict(f"This memory is {original.status}. Only an active one can be edited.")
    dropped: dict[str, Any] = {} if request.keep_facts else {"facts": []}
    draft = draft_successor(principal, [original], request.text, original.scope.name, replaces=original.id, **dropped)
    if draft.memory.text == original.text and (request.keep_facts or not original.facts.exists()):
        raise Invalid("The text is unchanged.")
    with transaction.atomic():
        saved = save_successor(principal, draft, states.Why("edited", request.reason, draft.memory.id))
        if not saved.created:
            raise Conflict("Another memory in this scope already has that text.")
        if saved.memory.status in HELD:
            comment(principal, saved.memory.cases.get(), request.reason)
    return saved.memory
