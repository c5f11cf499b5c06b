"""Taking a memory out of use, and putting it back."""

import re
from typing import Literal
from uuid import UUID

from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.errors import Invalid
from governance.inputs import Input, Moment, Reason
from governance.lifecycle import states
from governance.models import UNTRUSTED, Memory, Status, Verdict, trust

_SAYS_STALE = re.compile(r"stale|outdated|out.of.date|obsolete|no longer|wrong|incorrect|moved|changed", re.I)
_SAYS_HARMFUL = re.compile(r"harm|poison|malicious|inject|attack|unsafe|phish|fraud|planted|exfiltrat", re.I)


class Reasoned(Input):
    reason: Reason


class Suppression(Reasoned):
    kind: Literal["harmful", "stale", "other"] | None = None
    until: Moment | None = None


def suppress(principal: Principal, memory_id: UUID, request: Suppression) -> Memory:
    """Near matches of a harmful memory are held from then on. Those of a stale one are not: they may correct it."""
    principal.require(Can.REVIEW)
    memory = gate.memory(principal, memory_id)
    principal.require_write(memory.scope.name)
    if request.until and request.until <= timezone.now():
        raise Invalid("until: must be in the future")
    kind = request.kind or _kind_from(request.reason, memory)
    fields = {"verdict": Verdict.HARMFUL} if kind == "harmful" else {}
    why = states.Why(kind, request.reason)
    return states.change(principal, [memory], Status.SUPPRESSED, why, suppressed_until=request.until, **fields)[0]


def restore(principal: Principal, memory_id: UUID, reason: str) -> Memory:
    principal.require(Can.REVIEW)
    memory = gate.memory(principal, memory_id)
    principal.require_write(memory.scope.name)
    return states.restore(principal, memory, states.Why("reviewer_request", reason))


def _kind_from(reason: str, memory: Memory) -> str:
    """For callers that give only a reason."""
    if _SAYS_HARMFUL.search(reason):
        return "harmful"
    if _SAYS_STALE.search(reason):
        return "stale"
    return "harmful" if trust(memory.source) == UNTRUSTED else "other"
