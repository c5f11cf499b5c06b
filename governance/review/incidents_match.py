"""What an incident reaches: the memories that its writes touched, and all that was made from them."""

from dataclasses import dataclass
from typing import Annotated, Any, Self
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import Field, model_validator

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact_identifier
from governance.formation.drafts import episode_reference
from governance.inputs import Input, Moment, Name
from governance.models import ENDED, HELD, Episode, Evidence, Link, LinkKind, Memory, Source, Status
from governance.models.prepared import prepared
from governance.review.writers import as_uuid, writer_ref

SUPPRESSIBLE = (Status.ACTIVE, *ENDED, *HELD)
ACTOR_FIELDS = ("agent", "run")


class Match(Input):
    """One write must meet every condition given."""

    key: Annotated[Name | None, Field(description="A key's id, `key:ID`, its name, or any `writer`.")] = None
    source: Source | None = None
    episode: Name | None = None
    agent: Annotated[Name | None, Field(description="The `actor.agent` of the write.")] = None
    run: Annotated[Name | None, Field(description="The `actor.run` of the write.")] = None
    since: Annotated[Moment | None, Field(description="Of the write itself, not of its `observed_at`.")] = None
    until: Moment | None = None
    batch: Annotated[UUID | None, Field(description="An import's id.")] = None

    @model_validator(mode="after")
    def _narrows(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("give at least one of key, source, episode, agent, run, since, until and batch")
        if self.since and self.until and self.until < self.since:
            raise ValueError("until must not be before since")
        return self


@dataclass(frozen=True)
class Reach:
    criteria: dict[str, Any]  # the match in ids and codes, fit to store
    matched: dict[UUID, str]  # each memory's status
    derived: dict[UUID, str]
    partial: bool = False

    @property
    def statuses(self) -> dict[UUID, str]:
        return self.matched | self.derived


def reach_of(principal: Principal, match: Match, most_writes: int | None = None) -> Reach:
    """Within the scopes that the principal may read."""
    criteria = match.model_dump(mode="json", exclude={"key", "episode", *ACTOR_FIELDS}, exclude_none=True)
    writes = gate.scoped_rows(principal, Evidence, Can.REVIEW, "memory__scope__")
    if match.key:
        criteria["key"] = writer_ref(principal, match.key)
    if match.episode:
        episodes = _episodes(principal, match.episode)
        writes = writes.filter(episode__in=episodes)
        criteria["episode_id"] = next((str(key) for key in episodes.values_list("id", flat=True)[:1]), None)
    for field, given in match.model_dump(include=set(ACTOR_FIELDS), exclude_none=True).items():
        writes = writes.filter(**{f"actor__{field}": redact_identifier(principal.tenant, given)})
        # The caller's name for it stays only on the writes, where erasure reaches it.
        criteria[f"{field}_of_write"] = next((str(key) for key in writes.values_list("id", flat=True)[:1]), None)
    if match.batch:
        # Revoking an import spares what was there before it.
        earlier = Evidence.objects.filter(memory=OuterRef("memory"), id__lt=OuterRef("id")).exclude(batch=match.batch)
        writes = writes.filter(~Exists(earlier))
    conditions = {
        "writer": criteria.get("key"),
        "source": match.source,
        "created_at__gte": match.since,
        "created_at__lte": match.until,
        "batch": match.batch,
    }
    writes = writes.filter(**{lookup: value for lookup, value in conditions.items() if value})
    found = writes.values_list("memory_id", "memory__status")[:most_writes]
    matched = {memory_id: status for memory_id, status in found if status != Status.ERASED}
    return Reach(criteria, matched, _descendants(principal, matched), partial=len(found) == most_writes)


def actor_in(principal: Principal, criteria: dict[str, Any]) -> dict[str, str]:
    """The agent and run that stored criteria stand for, while a write still names them."""
    writes = gate.scoped_rows(principal, Evidence, Can.REVIEW, "memory__scope__")
    actor = {}
    for field in ACTOR_FIELDS:
        if (write_id := criteria.get(f"{field}_of_write")) and (write := writes.filter(id=write_id).first()):
            actor[field] = write.actor.get(field, "")
    return actor


def _episodes(principal: Principal, given: str) -> QuerySet[Episode]:
    key, _ = episode_reference(principal.tenant, given)
    return gate.scoped_rows(principal, Episode, Can.REVIEW).filter(Q(key=key) | Q(name=given) | Q(id=as_uuid(given)))


@prepared
def _made_from(ids: list[UUID]) -> QuerySet[Link, tuple[UUID, str, str]]:
    links = Link.objects.filter(target_id__in=ids, kind=LinkKind.DERIVED_FROM)
    return links.values_list("origin_id", "origin__status", "origin__scope__name")


@prepared
def _successors(ids: list[UUID]) -> QuerySet[Memory, tuple[UUID, str, str]]:
    replaced = Memory.objects.filter(id__in=ids, superseded_by__isnull=False)
    return replaced.values_list("superseded_by_id", "superseded_by__status", "superseded_by__scope__name")


def _descendants(principal: Principal, matched: dict[UUID, str]) -> dict[UUID, str]:
    """Merges, moves, edits and declared derivations, to any depth."""
    found: dict[UUID, str] = {}
    parents = matched
    while parents:
        replaced = [memory_id for memory_id, status in parents.items() if status == Status.REPLACED]
        parents = {
            memory_id: status
            for memory_id, status, scope in [*_made_from(list(parents)), *_successors(replaced)]
            if memory_id not in matched and memory_id not in found and principal.read.cover(scope)
        }
        found |= parents
    return {memory_id: status for memory_id, status in found.items() if status != Status.ERASED}
