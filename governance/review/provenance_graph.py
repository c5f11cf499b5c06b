"""The memories around one memory, and the facts around one fact."""

from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.models import Fact, Link, Memory

MOST_NODES = 15
_DEPTH = 2
_MOST_EDGES = 60
_EACH_SIDE = 8


class Edge(NamedTuple):
    origin: UUID
    target: UUID
    kind: str


@dataclass(frozen=True)
class Neighbourhood:
    memories: dict[UUID, Memory]
    levels: dict[UUID, int]  # steps from the centre: below zero for what it points to
    edges: list[Edge]
    cut: bool


def neighbourhood(principal: Principal, centre: Memory) -> Neighbourhood:
    """Only through memories that the principal may read. The caller records the view."""
    memories, levels, frontier = {centre.id: centre}, {centre.id: 0}, [centre]
    edges: dict[frozenset[UUID], Edge] = {}
    cut = False
    for _ in range(_DEPTH):
        found = _edges_of(principal, frontier) if frontier else []
        ends = {end for edge in found for end in (edge.origin, edge.target)} - set(memories)
        readable = {each.id: each for each in gate.memories(principal).filter(id__in=ends).select_related("scope")}
        frontier = []
        for edge in found:
            near, far, step = (edge.origin, edge.target, -1) if edge.origin in levels else (edge.target, edge.origin, 1)
            if far in readable and far not in memories:
                if len(memories) == MOST_NODES:
                    cut = True
                    continue
                memories[far], levels[far] = readable[far], levels[near] + step
                frontier.append(readable[far])
            if far in memories:
                edges.setdefault(frozenset((near, far)), edge)
    return Neighbourhood(memories, levels, list(edges.values()), cut)


def _edges_of(principal: Principal, memories: list[Memory]) -> list[Edge]:
    ids = [memory.id for memory in memories]
    links = Link.objects.filter(Q(origin__in=ids) | Q(target__in=ids))
    links = links.filter(principal.read.condition("origin__scope__"), principal.read.condition("target__scope__"))
    versions = Memory.objects.filter(lineage__in=[memory.lineage for memory in memories], replaces__isnull=False)
    edits = versions.filter(Q(id__in=ids) | Q(replaces__in=ids)).values_list("id", "replaces")
    return [
        *(Edge(newer, older, "replaces") for newer, older in edits[:_MOST_EDGES] if older),
        *(Edge(*row) for row in links.values_list("origin", "target", "kind")[:_MOST_EDGES]),
        *(Edge(each.superseded_by_id, each.id, "supersedes") for each in memories if each.superseded_by_id),
    ]


def facts(principal: Principal) -> QuerySet[Fact]:
    return gate.scoped_rows(principal, Fact, Can.REVIEW, "memory__scope__")


def timeline_around(fact: Fact) -> list[Fact]:
    """The nearest statements on the same subject and predicate, oldest first. A timeline lies within one scope."""
    same = Fact.objects.filter(slot=fact.slot).select_related("memory").order_by("observed_at", "id")
    earlier = Q(observed_at__lt=fact.observed_at) | Q(observed_at=fact.observed_at, id__lt=fact.id)
    return [*reversed(same.filter(earlier).reverse()[:_EACH_SIDE]), *same.exclude(earlier)[: _EACH_SIDE + 1]]
