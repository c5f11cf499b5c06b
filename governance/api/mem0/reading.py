"""Mem0's get, get_all, search, history and users."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.describe import todays_text
from governance.access.principals import Can, Principal
from governance.api.mem0.filters import Filter, read_filter
from governance.api.mem0.inputs import PageNumber, Question, Selection
from governance.api.mem0.mapping import OWNERS, Json, as_mem0, owner_of
from governance.errors import Invalid, NotFound
from governance.models import ONCE_TRUE, Memory, Recall, Status
from governance.recall.answers import record_answer
from governance.recall.browse import record_view, show
from governance.recall.inputs import RecallRequest
from governance.recall.search import begin, confirm, propose

_FILTERED_COLUMNS = ("id", "lineage", "text", "tags", "metadata", "observed_at", "created_at", "valid_to")
# How far down the ranking a search looks for memories that pass its filter.
_SEARCH_DEPTH = 5_000
_NO_SUCH_MEMORY = "There is no memory with this id."


def _with_names(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.select_related("scope", "episode")


def current_version(principal: Principal, lineage: UUID) -> Memory:
    """The lineage's latest version or, if that was merged into another memory, the one that took its place."""
    rows = gate.scoped_rows(principal, Memory, Can.USE)  # the way there may lead through hidden wordings
    versions = rows.filter(lineage=lineage, released=True).order_by("-id")
    memory = versions.filter(status__in=ONCE_TRUE).first() or versions.first()
    followed = set()
    while memory and memory.status == Status.REPLACED and memory.id not in followed:
        followed.add(memory.id)
        memory = rows.filter(id=memory.superseded_by_id).first() if memory.superseded_by_id else None
    if memory and (current := _with_names(gate.memories(principal)).filter(id=memory.id, status__in=ONCE_TRUE).first()):
        return current
    raise NotFound(_NO_SUCH_MEMORY)


def _in_force() -> Q:
    return Q(status=Status.ACTIVE) & (Q(valid_to=None) | Q(valid_to__gt=timezone.now()))


def matches(principal: Principal, wanted: Filter, state: Q) -> dict[UUID, str]:
    """The id and scope of every match, newest first."""
    memories = gate.memories(principal).filter(state, wanted.owners or Q()).order_by("-id")
    found = {}
    for *values, scope in memories.values_list(*_FILTERED_COLUMNS, "scope__name").iterator():
        row = dict(zip(_FILTERED_COLUMNS, values, strict=True), scope=scope)
        if wanted.test(row):
            found[row["id"]] = scope
    return found


def _filter_of(principal: Principal, selection: Selection) -> Filter:
    principal.require(Can.USE)
    wanted = read_filter(principal, selection.as_filter())
    if not selection.filters and not selection.owners():
        raise Invalid(f"filters: required, usually with one of {', '.join(OWNERS)}")
    return wanted


def page_of(principal: Principal, selection: Selection, paging: PageNumber) -> tuple[int, list[Json]]:
    """How many memories match, and one page of them."""
    state = Q(status__in=(Status.ACTIVE, Status.EXPIRED)) if selection.show_expired else _in_force()
    ids = list(matches(principal, _filter_of(principal, selection), state))
    start = (paging.page - 1) * paging.page_size
    page = _with_names(gate.memories(principal)).filter(id__in=ids[start : start + paging.page_size]).order_by("-id")
    return len(ids), [as_mem0(memory) for memory in show(principal, list(page))]


def search(principal: Principal, question: Question) -> list[Json]:
    """A recall whose hits must also pass the filter. Only those that do are recorded as shown."""
    if question.show_expired:
        raise Invalid("show_expired: expired memories can be listed with get_all, but not searched")
    wanted = _filter_of(principal, question)
    allowed = None if wanted.whole_scope else matches(principal, wanted, _in_force())
    scopes = [wanted.whole_scope] if allowed is None else sorted(set(allowed.values()))
    depth = question.top_k if allowed is None else _SEARCH_DEPTH
    started = begin(principal, RecallRequest.model_construct(query=question.query, scopes=scopes, k=depth))
    ranked = [each for each in propose(started) if allowed is None or UUID(each.id) in allowed]
    with transaction.atomic():
        hits = confirm(started, ranked[: question.top_k])
        hits = [hit for hit in hits if wanted.test(hit) and hit["score"] >= question.threshold][: question.top_k]
        record_answer(principal, Recall(query=started.query), started.scopes, hits)
    return [as_mem0(hit) | {"score": min(hit["score"], 1)} for hit in hits]


@transaction.atomic
def history(principal: Principal, lineage: UUID) -> list[Json]:
    """A deleted memory keeps its events, but shows no text."""
    released = gate.scoped_rows(principal, Memory, Can.USE).filter(lineage=lineage, released=True)
    versions = list(_with_names(released).order_by("id"))
    forgotten = next((version for version in versions if version.status == Status.FORGOTTEN), None)
    texts: dict[UUID, str] = {}
    if not forgotten:
        current_version(principal, lineage)
        visible = gate.memories(principal).filter(lineage=lineage, released=True)
        texts = {version.id: todays_text(principal.tenant, version) for version in visible}
        record_view(principal, list(texts))
    events = [
        _event(version, "UPDATE" if version.replaces_id else "ADD", version)
        | {"old_memory": version.replaces_id and texts.get(version.replaces_id), "new_memory": texts.get(version.id)}
        for version in versions
    ]
    if forgotten:
        events.append(_event(forgotten, "DELETE", forgotten.transitions.filter(after=Status.FORGOTTEN).latest("id")))
    return events


def _event(version: Memory, name: str, row: Any) -> Json:
    owner, value = owner_of(version.scope.name) or (None, None)
    return {
        "id": row.id,
        "memory_id": version.lineage,
        "event": name,
        "input": [],
        "old_memory": None,
        "new_memory": None,
        "user_id": value if owner == "user_id" else None,
        "created_at": row.created_at,
        "updated_at": row.created_at,
    }


def entities(principal: Principal) -> list[Json]:
    """The users, agents, runs and apps whose scope has a memory. Expired ones count, so `reset` finds them."""
    kept = gate.memories(principal).filter(status__in=ONCE_TRUE)
    return [
        {
            "id": scope.id,
            "name": owner[1],
            "type": owner[0].removesuffix("_id"),
            "owner": principal.tenant.slug,
            "created_at": scope.created_at,
            "updated_at": scope.created_at,
        }
        for scope in gate.scopes(principal).filter(Exists(kept.filter(scope=OuterRef("id")))).order_by("name")
        if (owner := owner_of(scope.name))
    ]
