"""A tenant, a scope or an episode as a stream of JSON lines. Nothing is kept on the server."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone
from uuid_utils.compat import uuid7

from governance.access import gate
from governance.access.grants import ScopeName
from governance.access.principals import Can, Principal
from governance.audit.record import record
from governance.errors import NotFound
from governance.formation.drafts import episode_reference
from governance.inputs import Input, Name
from governance.models import (
    CaseMemory,
    DecisionState,
    Episode,
    Evidence,
    Link,
    Memory,
    Message,
    ReviewCase,
    Status,
    Transition,
)
from governance.models.paging import pages
from governance.models.views import viewed
from governance.transfer import lines, sampling
from governance.transfer.conversations import fingerprint_of
from governance.transfer.formats import native

PAGE = 200
TOOK_EFFECT = (DecisionState.APPLIED, DecisionState.UNDONE)
POINTERS = ("replaces", "superseded_by")
LOCAL_FIELDS = ("identity", "consolidated")  # They mean nothing in another tenant.


class Selection(Input):
    """With nothing set, the whole tenant."""

    scope: ScopeName | None = None
    episode: Name | None = None  # the caller's own id for it
    episode_id: UUID | None = None


@dataclass(frozen=True)
class Export:
    """Iterating gives the file, piece by piece."""

    principal: Principal
    id: UUID
    memories: QuerySet[Memory]
    episodes: QuerySet[Episode]

    @property
    def file_name(self) -> str:
        return f"{self.principal.tenant.slug}-{timezone.now():%Y-%m-%d}.jsonl"

    def __iter__(self) -> Iterator[bytes]:
        yield _encoded("header", {"format": native.NAME, "version": native.VERSION, "exported_at": timezone.now()})
        counts: Counter[str] = Counter()
        for page in self._pages():
            counts.update(kind for kind, _ in page)
            yield b"".join(_encoded(kind, fields) for kind, fields in page)
        record(self.principal, "export.finished", self.id, memories=counts["memory"], messages=counts["message"])
        yield _encoded("end", {"counts": counts})

    def _pages(self) -> Iterator[list[tuple[str, dict[str, Any]]]]:
        """Each line refers only to earlier ones. Text leaves only after its audit event is stored."""
        messages = Message.objects.filter(episode__in=self.episodes).select_related("episode__scope")
        for page in pages(messages, PAGE):
            record(self.principal, "episodes.exported", self.id, episodes=list({each.episode_id for each in page}))
            yield [("message", _message(message)) for message in page]

        evidence = Prefetch("evidence", Evidence.objects.select_related("episode").order_by("created_at", "id"))
        whole = self.memories.select_related("scope", "episode").defer("terms")
        for memories in pages(whole.prefetch_related("facts", "transitions", evidence), PAGE):
            record(self.principal, "memories.exported", self.id, memories=[memory.id for memory in memories])
            yield [("memory", _memory(memory)) for memory in memories]

        pointing = self.memories.filter(Q(replaces__isnull=False) | Q(superseded_by__isnull=False))
        for memories in pages(pointing.only("replaces", "superseded_by"), PAGE):
            ends = [(memory.id, name, getattr(memory, f"{name}_id")) for memory in memories for name in POINTERS]
            yield self._links(ends)
        for links in pages(Link.objects.filter(origin__in=self.memories), PAGE):
            yield self._links([(link.origin_id, link.kind, link.target_id) for link in links])

        cases = ReviewCase.objects.filter(id__in=CaseMemory.objects.filter(memory__in=self.memories).values("case_id"))
        for found in pages(cases.prefetch_related("members", "decisions"), PAGE):
            inside = self._inside([member.memory_id for case in found for member in case.members.all()])
            whole_cases = [case for case in found if all(each.memory_id in inside for each in case.members.all())]
            yield [("case", _case(case)) for case in whole_cases]

    def _inside(self, ids: list[UUID]) -> set[UUID]:
        return set(self.memories.filter(id__in=ids).values_list("id", flat=True))

    def _links(self, ends: list[tuple[UUID, str, Any]]) -> list[tuple[str, dict[str, Any]]]:
        inside = self._inside([target for _, _, target in ends if target])
        return [("link", dict(zip(lines.LinkLine.model_fields, end, strict=True))) for end in ends if end[2] in inside]


def start_export(principal: Principal, selection: Selection) -> Export:
    """Refuses now, before any of the file is sent."""
    principal.require(Can.ADMINISTER)
    memories = gate.memories(principal).exclude(status=Status.ERASED)
    episodes = gate.scoped_rows(principal, Episode, Can.ADMINISTER)
    scope = None
    if selection.scope:
        principal.require_read(selection.scope)
        if not (scope := gate.scopes(principal).filter(name=selection.scope).first()):
            raise NotFound("There is no such scope.")
        memories, episodes = memories.filter(scope=scope), episodes.filter(scope=scope)
    if selection.episode:
        episodes = episodes.filter(key=episode_reference(principal.tenant, selection.episode)[0])
    if selection.episode_id:
        episodes = episodes.filter(id=selection.episode_id)
    extent = "scope" if scope else "tenant"
    if selection.episode or selection.episode_id:
        if not episodes.exists():
            raise NotFound("There is no such episode.")
        repeated_there = Evidence.objects.filter(episode__in=episodes).values("memory_id")
        memories, extent = memories.filter(Q(episode__in=episodes) | Q(id__in=repeated_there)), "episode"
    export = Export(principal, uuid7(), memories, episodes)
    record(principal, "export.started", export.id, reason=extent, scope=scope and scope.id)
    return export


def _encoded(kind: str, fields: dict[str, Any]) -> bytes:
    return orjson.dumps({"kind": kind} | fields, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)


def _in_order(rows: Any) -> list[Any]:
    return sorted(rows.all(), key=lambda row: (row.created_at, row.id))


def _message(message: Message) -> dict[str, Any]:
    episode, timed = message.episode, message.fingerprint == fingerprint_of(message, message.said_at)
    return viewed(lines.MessageLine, message, scope=episode.scope.name, episode=episode.name, timed=timed)


def _memory(memory: Memory) -> dict[str, Any]:
    return viewed(
        lines.MemoryLine,
        memory,
        scope=memory.scope.name,
        episode=memory.episode and memory.episode.name,
        facts=[viewed(lines.FactPart, fact) for fact in _in_order(memory.facts)],
        evidence=[
            viewed(lines.EvidencePart, each, episode=each.episode and each.episode.name)
            for each in memory.evidence.all()
        ],
        history=[_step(step) for step in _in_order(memory.transitions)],
    )


def _step(step: Transition) -> dict[str, Any]:
    previous = {name: value for name, value in step.previous.items() if name not in LOCAL_FIELDS}
    return viewed(lines.TransitionPart, step, previous=previous)


def _case(case: ReviewCase) -> dict[str, Any]:
    known = lines.FindingPart.model_fields
    findings = [each for each in case.findings if each.get("rule") not in (None, sampling.RULE)]
    return viewed(
        lines.CaseLine,
        case,
        memories=[member.memory_id for member in _in_order(case.members)],
        findings=[{name: each[name] for name in known if name in each} for each in findings],
        decisions=[viewed(lines.DecisionPart, each) for each in _in_order(case.decisions) if each.state in TOOK_EFFECT],
    )
