"""Asking as an agent would, to see the answer and its causes. It is a view: no recall is stored, nothing is "used"."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from pydantic import Field

from governance import limits
from governance.access import gate
from governance.access.grants import Grants, ScopeName
from governance.access.principals import Can, Principal, for_key
from governance.audit.record import record
from governance.errors import Invalid
from governance.inputs import Input, Moment, Name, Tags, Text
from governance.models import ONCE_TRUE, ApiKey, Memory, MemoryType, Status
from governance.recall.answers import Hit, confirmed
from governance.recall.card import card
from governance.recall.inputs import RecallRequest
from governance.recall.ranking import Explanation
from governance.recall.search import Search, begin, confirm, propose, why
from governance.review.writers import find_key

_NEAR_MISSES = 5


class Trial(Input):
    query: Text
    scopes: list[ScopeName] = Field([], max_length=limits.LIST_ITEMS)  # by default, all that the key may read
    key: Name | None = None
    as_of: Moment | None = None
    k: int = Field(10, ge=1, le=limits.K)
    token_budget: int = Field(2_000, ge=1, le=1_000_000)
    tags: Tags = []
    types: list[MemoryType] = []
    memory: UUID | None = None


@dataclass(frozen=True)
class Verdict:
    """On the memory that was asked about."""

    memory: Memory
    returned: bool
    cause: str
    scoring: Explanation | None = None


@dataclass(frozen=True)
class Answer:
    query: str  # redacted
    scopes: list[str]
    unused_scopes: list[str]
    key: ApiKey | None
    card: str
    hits: list[Hit]
    near_misses: list[Hit]
    verdict: Verdict | None


def try_recall(principal: Principal, trial: Trial) -> Answer:
    principal.require(Can.REVIEW)
    for scope in trial.scopes:
        principal.require_read(scope)
    key, asked_about = _key(principal, trial), _asked_about(principal, trial)
    asker = replace(principal, read=_in_common(principal.read, for_key(key).read)) if key else principal
    names = list(dict.fromkeys(trial.scopes)) or _every_scope(asker)
    fields = trial.model_dump(include={"query", "as_of", "k", "token_budget", "tags", "types"})
    search = begin(asker, RecallRequest.model_construct(scopes=names, **fields))
    wider = replace(search, request=search.request.model_copy(update={"k": trial.k + _NEAR_MISSES}))
    ranked, ranked_wider = propose(search), propose(wider)
    with transaction.atomic():
        hits = confirm(search, ranked)
        returned = [hit["id"] for hit in hits]
        near_misses = [hit for hit in confirm(wider, ranked_wider) if hit["id"] not in returned]
        shown = {*returned, *(hit["id"] for hit in near_misses), *filter(None, [trial.memory])}
        record(principal, "lab.viewed", principal.tenant_id, key=key and key.id, memories=sorted(shown))
    text = card(hits, trial.token_budget)
    verdict = _verdict(search, asked_about, returned, text) if asked_about else None
    unused = sorted(set(names) - {scope.name for scope in search.scopes})
    return Answer(search.query, names, unused, key, text, hits, near_misses, verdict)


def _asked_about(principal: Principal, trial: Trial) -> Memory | None:
    if trial.memory is None:
        return None
    if memory := gate.memories(principal).select_related("scope").filter(id=trial.memory).first():
        return memory
    raise Invalid("memory: there is no memory with this id")


def _key(principal: Principal, trial: Trial) -> ApiKey | None:
    if not trial.key:
        return None
    key = find_key(principal, trial.key)
    if key is None:
        raise Invalid("key: there is no key with this id or name")
    holder = for_key(key)
    if not holder.can(Can.USE):
        raise Invalid(f"This key would be refused: the {key.role} role may not recall.")
    for scope in trial.scopes:
        if not holder.read.cover(scope):
            raise Invalid(f"This key would be refused: it has no grant to read the scope {scope}.")
    return key


def _in_common(ours: Grants, theirs: Grants) -> Grants:
    if ours.everything or theirs.everything:
        return theirs if ours.everything else ours
    names = frozenset(name for name in ours.names | theirs.names if ours.cover(name) and theirs.cover(name))
    return Grants(False, ours.kinds & theirs.kinds, names)


def _every_scope(asker: Principal) -> list[str]:
    names = list(gate.scopes(asker).order_by("name").values_list("name", flat=True)[: limits.LIST_ITEMS + 1])
    if len(names) > limits.LIST_ITEMS:
        raise Invalid(f"Name the scopes to search: a recall takes at most {limits.LIST_ITEMS}, and there are more.")
    return names


def _verdict(search: Search, memory: Memory, returned: list[UUID], text: str) -> Verdict:
    if memory.id in returned:
        cause = f"It was returned, in place {returned.index(memory.id) + 1}."
        left_off = f"- [{memory.id}," not in text
        return Verdict(memory, True, cause + " The token budget left no room for it on the card." * left_off)
    if ruled_out := _ruled_out(search, memory):
        return Verdict(memory, False, ruled_out)
    scoring = why(search, memory.id)
    if not scoring.eligible:
        cause = "It lacks a tag that was asked for." if search.request.tags else "The search did not find it."
        return Verdict(memory, False, cause)
    if scoring.score < scoring.threshold:
        cause = f"It scored {scoring.score:.3f}, below the threshold of {scoring.threshold:.3f}."
    else:
        cause = f"It scored {scoring.score:.3f}, enough to be returned, but others took all {search.request.k} places."
    return Verdict(memory, False, cause, scoring)


def _ruled_out(search: Search, memory: Memory) -> str | None:
    as_of, types = search.request.as_of, search.request.types
    moment = as_of or search.now
    if memory.scope not in search.scopes:
        return "Its scope was not searched."
    if memory.status not in ONCE_TRUE:
        return f"It is {memory.status}, so no recall returns it, at any date."
    if memory.valid_from > moment:
        return f"It is valid only from {memory.valid_from:%Y-%m-%d %H:%M} UTC."
    if memory.valid_to and memory.valid_to <= moment:
        ended = "was superseded" if memory.status == Status.SUPERSEDED else "expired"
        return f"It {ended} on {memory.valid_to:%Y-%m-%d %H:%M} UTC. Ask at an earlier date to find it."
    if types and memory.type not in types:
        return f"It is {memory.type}, and another type was asked for."
    if not confirmed(search.principal, search.scopes, [memory.id], search.now, as_of):
        return "Its facts did not hold at that date, though they did before and after."
    return None
