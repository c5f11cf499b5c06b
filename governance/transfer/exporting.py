"""A tenant, a scope or an episode as a stream of JSON lines. Nothing is kept on the server."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any
from uuid import UUID

import orjson
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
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
from governance.models.paging import pages, slices
from governance.models.views import viewed
from governance.transfer import lines, sampling
from governance.transfer.conversations import fingerprint_of
from governance.transfer.formats import native

Page = list[tuple[str, dict[str, Any]]]  # The kind and the fields of each line.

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
        for page in filter(None, self._pages()):
            counts.update(kind for kind, _ in page)
            yield b"".join(_encoded(kind, fields) for kind, fields in page)
        record(self.principal, "export.finished", self.id, memories=counts["memory"], messages=counts["message"])
        yield _encoded("end", {"counts": counts})

    def _pages(self) -> Iterator[Page]:
        """Each line refers only to earlier ones. Text leaves only after its audit event is stored."""
        yield from self._message_pages()
        yield from self._memory_pages()
        # Links and cases are found through each page's memories. Paging them by id would sort them all each time.
        for memories in pages(self.memories.only(*POINTERS), PAGE):
            yield self._links(memories)
        for memories in pages(self.memories.only("id"), PAGE):
            yield self._cases(memories)

    def _message_pages(self) -> Iterator[Page]:
        messages = Message.objects.order_by("episode_id", "position")
        for episode_ids in slices(sorted(self.episodes.values_list("id", flat=True)), PAGE):
            for ids in slices(list(messages.filter(episode_id__in=episode_ids).values_list("id", flat=True)), PAGE):
                page = list(messages.filter(id__in=ids).select_related("episode__scope"))
                record(self.principal, "episodes.exported", self.id, episodes=list({each.episode_id for each in page}))
                yield [("message", _message(message)) for message in page]

    def _memory_pages(self) -> Iterator[Page]:
        evidence = Prefetch("evidence", Evidence.objects.select_related("episode").order_by("created_at", "id"))
        whole = self.memories.select_related("scope", "episode").defer("terms")
        for memories in pages(whole.prefetch_related("facts", "transitions", evidence), PAGE):
            record(self.principal, "memories.exported", self.id, memories=[memory.id for memory in memories])
            yield [("memory", _memory(memory)) for memory in memories]

    def _links(self, memories: list[Memory]) -> Page:
        ends = [(memory.id, name, getattr(memory, f"{name}_id")) for memory in memories for name in POINTERS]
        ends += Link.objects.filter(origin__in=memories).order_by("id").values_list("origin_id", "kind", "target_id")
        inside = self._inside({target for _, _, target in ends if target})
        return [("link", dict(zip(lines.LinkLine.model_fields, end, strict=True))) for end in ends if end[2] in inside]

    def _cases(self, memories: list[Memory]) -> Page:
        """Those whose earliest memory is among these, so that each is written once."""
        earlier = CaseMemory.objects.filter(case_id=OuterRef("case_id"), memory_id__lt=OuterRef("memory_id"))
        case_ids = CaseMemory.objects.filter(~Exists(earlier), memory__in=memories).values("case_id")
        cases = ReviewCase.objects.filter(id__in=case_ids).order_by("id").prefetch_related("members", "decisions")
        members = {case: {member.memory_id for member in case.members.all()} for case in cases}
        inside = self._inside({memory_id for ids in members.values() for memory_id in ids})
        return [("case", _case(case)) for case, ids in members.items() if ids <= inside]

    def _inside(self, ids: set[UUID]) -> set[UUID]:
        found = (self.memories.filter(id__in=some).values_list("id", flat=True) for some in slices(list(ids), PAGE))
        return set(chain.from_iterable(found))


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
