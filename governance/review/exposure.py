"""Who was shown what, as far as the viewer may know it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.access.redacting import redact, redact_identifier
from governance.audit.record import record
from governance.models import Feedback, Memory, Outcome, Recall, RecallHit
from governance.models.prepared import prepared
from governance.review.writers import as_uuid


@dataclass(frozen=True)
class Reaction:
    id: UUID
    memory_id: UUID
    outcome: Outcome
    at: datetime


@dataclass
class Showing:
    """One recall. If it also searched a scope that the viewer may not read, what it asked and for whom is withheld."""

    recall_id: UUID
    at: datetime
    reader: str
    reader_name: str | None
    actor: dict[str, str]
    as_of: datetime | None
    withheld: bool
    query: str | None
    scopes: list[str]
    returned: int | None
    rank: int | None = None  # these two are of one memory
    score: float | None = None
    feedback: list[Reaction] = field(default_factory=list)


@dataclass
class Audience:
    """The recalls of one key, for one agent and end user."""

    reader: str
    reader_name: str | None
    agent: str | None
    end_user: str | None
    recalls: int
    first_at: datetime
    last_at: datetime


def recalls(principal: Principal) -> QuerySet[Recall]:
    """With limited grants, those that returned a memory that the viewer may read. Agents see only their own."""
    rows = gate.tenant_rows(principal, Recall, Can.USE)
    if not principal.can(Can.REVIEW):
        return rows.filter(reader=principal.ref)
    if principal.read.everything:
        return rows
    return rows.filter(Exists(hits(principal).filter(recall=OuterRef("id"))))


def hits(principal: Principal) -> QuerySet[RecallHit]:
    """Narrow these to a recall or memory that came through the gate."""
    return RecallHit.objects.filter(principal.read.condition("memory__scope__"))


def feedback(principal: Principal) -> QuerySet[Feedback]:
    return gate.scoped_rows(principal, Feedback, Can.REVIEW, "memory__scope__")


def searched(principal: Principal, rows: QuerySet[Recall], words: str) -> QuerySet[Recall]:
    """By id, question, agent, end user or run. Only by id with limited grants, since the rest may be withheld."""
    found = Q(id=as_uuid(words))
    if principal.read.everything:
        found |= Q(query__icontains=redact(principal.tenant, words))
        name = redact_identifier(principal.tenant, words)
        found |= Q(actor__agent=name) | Q(actor__end_user=name) | Q(actor__run=name)
    return rows.filter(found)


def returning(rows: QuerySet[Recall], memory: Memory) -> QuerySet[Recall]:
    return rows.filter(id__in=memory.hits.values("recall_id"))


def names_for(principal: Principal, refs: Iterable[str]) -> dict[str, str]:
    """Keys' names and members' addresses are for reviewers."""
    return labels(principal.tenant, refs) if principal.can(Can.REVIEW) else {}


def showings(principal: Principal, rows: Sequence[Recall]) -> list[Showing]:
    """The caller records the view."""
    names = names_for(principal, {row.reader for row in rows})
    scope_ids = {scope_id for row in rows for scope_id in row.scopes}
    named = gate.scopes(principal).filter(id__in=scope_ids).values_list("id", "name")
    readable = {str(scope_id): name for scope_id, name in named}
    described = []
    for row in rows:
        scopes = [readable[scope_id] for scope_id in row.scopes if scope_id in readable]
        whole = principal.read.everything or 0 < len(scopes) == len(row.scopes)
        showing = Showing(
            recall_id=row.id,
            at=row.created_at,
            reader=row.reader,
            reader_name=names.get(row.reader),
            actor=row.actor if whole else {},
            as_of=row.as_of,
            withheld=not whole,
            query=row.query if whole else None,
            scopes=scopes,
            returned=row.hit_count if whole else None,
        )
        described.append(showing)
    return described


def shown_with_feedback(principal: Principal, rows: Sequence[Recall], memory: Memory | None = None) -> list[Showing]:
    """With a memory, also its place in each answer, and only the feedback on it. Records the view."""
    described = {each.recall_id: each for each in showings(principal, rows)}
    reports = Feedback.objects.filter(principal.read.condition("memory__scope__"), recall__in=list(described))
    if memory:
        reports = reports.filter(memory=memory)
        for hit in memory.hits.filter(recall__in=list(described)):
            showing = described[hit.recall_id]
            showing.rank, showing.score = None if showing.withheld else hit.rank, hit.score
    for report in reports.order_by("id"):
        reaction = Reaction(report.id, report.memory_id, Outcome(report.outcome), report.created_at)
        described[report.recall_id].feedback.append(reaction)
    if described:
        record(principal, "recalls.viewed", memory.id if memory else principal.tenant_id, recalls=list(described))
    return list(described.values())


@prepared
def _recalls_of(memory_ids: list[UUID]) -> QuerySet[RecallHit, tuple[UUID]]:
    return RecallHit.objects.filter(memory_id__in=memory_ids).values_list("recall_id").distinct()


def recall_ids_of(memory_ids: Iterable[UUID]) -> list[UUID]:
    """Oldest first."""
    return sorted({recall_id for (recall_id,) in _recalls_of(list(memory_ids))})


def audience(shown: Iterable[Showing]) -> list[Audience]:
    """Whoever was shown most comes first."""
    groups: dict[tuple[str, str | None, str | None, str | None], list[datetime]] = defaultdict(list)
    for each in shown:
        groups[each.reader, each.reader_name, each.actor.get("agent"), each.actor.get("end_user")].append(each.at)
    members = [Audience(*who, len(times), min(times), max(times)) for who, times in groups.items()]
    return sorted(members, key=lambda member: (-member.recalls, member.first_at))
