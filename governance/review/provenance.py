"""Where a memory came from, and what has happened to it.

Agents get ids, codes and offsets, but no passage or reason: either can quote text that is held or suppressed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from governance.access import gate
from governance.access.describe import todays_text
from governance.access.principals import Can, Principal
from governance.models import Evidence, Import, LinkKind, Memory, Message, Source, Status
from governance.recall.browse import record_view
from governance.review.exposure import names_for
from governance.review.history import Event, history_of

_AROUND = 200  # characters of a message on each side of a span
_QUOTED_SPANS = 5


@dataclass(frozen=True)
class Passage:
    role: str
    before: str
    quote: str
    after: str


@dataclass(frozen=True)
class Span:
    message: int
    start: int
    end: int
    passage: Passage | None


@dataclass(frozen=True)
class Writing:
    """One write of the memory."""

    at: datetime
    writer: str
    writer_name: str | None
    actor: dict[str, str]
    source: Source
    episode: str | None
    episode_id: UUID | None
    spans: list[Span]
    import_id: UUID | None
    blocked: bool


@dataclass(frozen=True)
class Relative:
    id: UUID
    status: Status
    scope: str
    text: str
    created_at: datetime


@dataclass(frozen=True)
class Provenance:
    """The fields up to `spans` are of the first write. Lists hold the latest entries, oldest first."""

    memory_id: UUID
    writer: str
    writer_name: str | None
    key: str | None
    actor: dict[str, str]
    source: Source
    episode: str | None
    spans: list[Span]
    policy_version: int
    redactions: list[dict[str, str]]
    evidence: list[Writing]
    evidence_count: int
    versions: list[Relative]
    derived_from: list[Relative]
    derived: list[Relative]
    decisions: list[Event]
    history: list[Event]


def provenance(principal: Principal, memory: Memory, most: int) -> Provenance:
    """Of a memory that came through the gate, with at most `most` entries in each list. Records the view."""
    evidence = memory.evidence.select_related("episode").order_by("created_at", "id")
    if not principal.can(Can.REVIEW):
        evidence = evidence.filter(blocked=False)
    rows = list(evidence[: most + 1])
    count = len(rows)
    if count > most:
        count, rows = evidence.count(), [rows[0], *reversed(evidence.reverse()[: most - 1])]
    writes = writings(principal, memory, rows)

    parents = memory.links.filter(kind=LinkKind.DERIVED_FROM).values("target_id")
    children = memory.backlinks.filter(kind=LinkKind.DERIVED_FROM).values("origin_id")
    versions = _relatives(principal, Memory.objects.filter(lineage=memory.lineage).values("id"), most)
    derived_from = _relatives(principal, parents, most)
    derived = _relatives(principal, children, most)
    history = history_of(principal, memory, most)
    record_view(principal, list({memory.id, *(each.id for each in (*versions, *derived_from, *derived))}))
    return Provenance(
        memory_id=memory.id,
        writer=memory.writer,
        writer_name=writes[0].writer_name if writes else None,
        key=memory.writer.removeprefix("key:") if memory.writer.startswith("key:") else None,
        actor=writes[0].actor if writes else {},
        source=Source(memory.source),
        episode=memory.episode.name if memory.episode else None,
        spans=writes[0].spans if writes else [],
        policy_version=memory.policy_version,
        redactions=memory.redactions,
        evidence=writes,
        evidence_count=count,
        versions=versions,
        derived_from=derived_from,
        derived=derived,
        decisions=[event for event in history if event.decided],
        history=history,
    )


def writings(principal: Principal, memory: Memory, rows: Sequence[Evidence]) -> list[Writing]:
    names = names_for(principal, {row.writer for row in rows})
    messages = _messages(memory, rows) if principal.can(Can.REVIEW) and memory.status != Status.ERASED else {}
    batches = {row.batch for row in rows if row.batch}
    imports = set(Import.objects.filter(id__in=batches).values_list("id", flat=True))
    return [
        Writing(
            at=row.created_at,
            writer=row.writer,
            writer_name=names.get(row.writer),
            actor=row.actor,
            source=Source(row.source),
            episode=row.episode.name if row.episode else None,
            episode_id=row.episode_id,
            spans=[_span(span, messages.get((row.episode_id, span["message"]))) for span in row.spans],
            import_id=row.batch if row.batch in imports else None,
            blocked=row.blocked,
        )
        for row in rows
    ]


def _messages(memory: Memory, rows: Sequence[Evidence]) -> dict[tuple[UUID | None, int], Message]:
    positions: dict[UUID, set[int]] = defaultdict(set)
    for row in rows:
        if row.episode_id and row.spans:
            positions[row.episode_id].update(span["message"] for span in row.spans[:_QUOTED_SPANS])
    cited = Q(pk__in=[])
    for episode_id, wanted in positions.items():
        cited |= Q(episode_id=episode_id, position__in=wanted)
    said = Message.objects.filter(cited, episode__scope_id=memory.scope_id)
    return {(message.episode_id, message.position): message for message in said}


def _span(span: dict[str, int], message: Message | None) -> Span:
    start, end = span["start"], span["end"]
    if message is None or not message.content:
        return Span(span["message"], start, end, None)
    said = message.content
    before = "…" * (start > _AROUND) + said[max(start - _AROUND, 0) : start]
    after = said[end : end + _AROUND] + "…" * (end + _AROUND < len(said))
    return Span(span["message"], start, end, Passage(message.role, before, said[start:end], after))


def _relatives(principal: Principal, ids: QuerySet[Any, Any], most: int) -> list[Relative]:
    found = gate.memories(principal).filter(id__in=ids).select_related("scope").order_by("-id")[:most]
    relatives = [
        Relative(each.id, Status(each.status), each.scope.name, todays_text(principal.tenant, each), each.created_at)
        for each in found
    ]
    return sorted(relatives, key=lambda each: each.created_at)
