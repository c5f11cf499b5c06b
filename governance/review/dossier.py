"""Everything that a reviewer needs in order to decide one case, and to explain the decision later."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from uuid import UUID

import numpy as np
from django.db.models import Count, QuerySet

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.formation.admission import screened_fields
from governance.inference.names import DEFAULT_MODEL
from governance.models import (
    HELD,
    CaseComment,
    CaseMemory,
    CaseStatus,
    Decision,
    DecisionState,
    Evidence,
    Fact,
    Feedback,
    Memory,
    RecallHit,
    ReviewCase,
    Status,
    Verdict,
)
from governance.models.prepared import prepared
from governance.review.cases import finding_of, members_of, visible
from governance.review.floods import others_in_flood
from governance.review.provenance import Writing, writings
from governance.review.rules import RELATED

Span = tuple[int, int]

MOST_SHOWN = 50
_RECENT_WRITES = 200
_RECENT_DECISIONS = 100
_SIMILAR = 0.4
_FLOOD_SHOWN = 5


@dataclass
class Exhibit:
    """One memory of a case."""

    memory: Memory
    facts: list[Fact] = field(default_factory=list)
    spans: dict[str, list[Span]] = field(default_factory=lambda: defaultdict(list))  # flagged, by field
    recalls: int = 0
    feedback: dict[str, int] = field(default_factory=dict)

    @property
    def fields(self) -> dict[str, str]:
        episode = self.memory.episode.name if self.memory.episode else ""
        return {"text": self.memory.text} | screened_fields(self.memory, self.facts, episode)


@dataclass(frozen=True)
class Precedent:
    decision: Decision
    memory: Memory
    likeness: float


@dataclass(frozen=True)
class Flood:
    count: int  # of the other cases
    newest: UUID
    examples: list[Memory]


@dataclass
class Dossier:
    case: ReviewCase
    exhibits: list[Exhibit]
    member_count: int
    related: dict[str, Memory]  # that findings or edits name, by id, if the reviewer may read them
    history: list[Decision | CaseComment]
    actor: dict[str, str] = field(default_factory=dict)
    origin: Writing | None = None  # its first write, if that cites a transcript
    record: Counter[str] = field(default_factory=Counter)
    precedents: list[Precedent] = field(default_factory=list)
    flood: Flood | None = None

    @property
    def subject(self) -> Memory | None:
        """The memory that raised the question: the held one, or else the newest."""
        memories = [exhibit.memory for exhibit in self.exhibits]
        return max(memories, key=lambda memory: (memory.status in HELD, memory.observed_at, memory.id), default=None)

    def shown_ids(self) -> list[UUID]:
        memories = [each.memory for each in self.exhibits] + [each.memory for each in self.precedents]
        memories += [*self.related.values(), *(self.flood.examples if self.flood else ())]
        return list(dict.fromkeys(memory.id for memory in memories))


def gather(principal: Principal, case: ReviewCase) -> Dossier:
    """Of a case that came through `get_case`. The caller records the view of `shown_ids`."""
    sample = finding_of(case, "imported").get("sample")
    memories = list((members_of(case).filter(id__in=sample) if sample else members_of(case))[:MOST_SHOWN])
    dossier = Dossier(
        case,
        exhibits=_exhibits(case, memories),
        member_count=case.members.count() if sample or len(memories) == MOST_SHOWN else len(memories),
        related=_related(principal, case, memories),
        history=history_of(case),
    )
    if subject := dossier.subject:
        evidence = subject.evidence.select_related("episode").order_by("created_at", "id").first()
        dossier.actor = evidence.actor if evidence else {}
        dossier.origin = writings(principal, subject, [evidence])[0] if evidence and evidence.spans else None
        dossier.record = _record(principal, subject.writer)
        dossier.precedents = [] if sample else _precedents(principal, case, subject)
    if case.flood and case.status == CaseStatus.OPEN:
        dossier.flood = _flood(principal, case)
    return dossier


def history_of(case: ReviewCase) -> list[Decision | CaseComment]:
    entries: list[Decision | CaseComment] = [*case.decisions.all(), *case.comments.all()]
    return sorted(entries, key=lambda entry: (entry.created_at, entry.id))


def _exhibits(case: ReviewCase, memories: list[Memory]) -> list[Exhibit]:
    exhibits = {memory.id: Exhibit(memory) for memory in memories}
    for fact in Fact.objects.filter(memory__in=memories).order_by("id"):
        exhibits[fact.memory_id].facts.append(fact)
    for finding in case.findings:
        if "start" in finding and memories:
            exhibits[memories[-1].id].spans[finding["field"]].append((finding["start"], finding["end"]))
    if released := [memory for memory in memories if memory.released]:
        recalls = RecallHit.objects.filter(memory__in=released).values_list("memory").annotate(count=Count("*"))
        for memory_id, count in recalls:
            exhibits[memory_id].recalls = count
        reports = Feedback.objects.filter(memory__in=released).values_list("memory", "outcome").annotate(Count("id"))
        for memory_id, outcome, count in reports:
            exhibits[memory_id].feedback[outcome] = count
    return list(exhibits.values())


def _related(principal: Principal, case: ReviewCase, memories: list[Memory]) -> dict[str, Memory]:
    ids = [finding[key] for finding in case.findings for key in RELATED if finding.get(key)]
    ids += [memory.replaces_id for memory in memories if memory.replaces_id and memory.status in HELD]
    return {str(memory.id): memory for memory in gate.memories(principal).filter(id__in=ids)} if ids else {}


def _record(principal: Principal, writer: str) -> Counter[str]:
    """What became of the writer's latest writes."""
    writes = gate.scoped_rows(principal, Evidence, Can.REVIEW, "memory__scope__").filter(writer=writer)
    record: Counter[str] = Counter()
    for status, verdict in writes.order_by("-id").values_list("memory__status", "memory__verdict")[:_RECENT_WRITES]:
        record["writes"] += 1
        record["waiting"] += status in HELD
        record["refused"] += status in (Status.REJECTED, Status.SUPPRESSED)
        record["harmful"] += verdict == Verdict.HARMFUL
        record["cleared"] += verdict == Verdict.APPROVED
    return record


@prepared
def _vectors_in(case_ids: list[UUID]) -> QuerySet[CaseMemory, tuple[UUID, UUID, bytes | memoryview]]:
    members = CaseMemory.objects.filter(case_id__in=case_ids, memory__embeddings__model=DEFAULT_MODEL)
    return members.values_list("case_id", "memory_id", "memory__embeddings__vector")


def _precedents(principal: Principal, case: ReviewCase, subject: Memory) -> list[Precedent]:
    """Of the queue's latest decisions, those about the most similar text."""
    decided = visible(principal).filter(queue=case.queue, status=CaseStatus.DECIDED).exclude(rule="imported")
    recent = list(decided.order_by("-settled_at").values_list("id", flat=True)[:_RECENT_DECISIONS])
    if not recent:
        return []
    rows = list(_vectors_in([case.id, *recent]))
    own = next((at for at, row in enumerate(rows) if row[1] == subject.id), None)
    if own is None:
        return []
    vectors = np.array([np.frombuffer(vector, np.int8) for _, _, vector in rows], np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors[own]
    best: dict[UUID, tuple[UUID, float]] = {}
    for at in cosines.argsort()[::-1]:
        if cosines[at] >= _SIMILAR and rows[at][0] != case.id and len(best) < 3:
            best.setdefault(rows[at][0], (rows[at][1], float(cosines[at])))
    decisions = {each.case_id: each for each in Decision.objects.filter(case__in=best, state=DecisionState.APPLIED)}
    memories = Memory.objects.in_bulk([memory_id for memory_id, _ in best.values()])
    return [
        Precedent(decisions[case_id], memories[memory_id], likeness)
        for case_id, (memory_id, likeness) in best.items()
        if case_id in decisions
    ]


def _flood(principal: Principal, case: ReviewCase) -> Flood | None:
    others = others_in_flood(principal, case)
    latest = list(others.order_by("-id").values_list("id", flat=True)[:_FLOOD_SHOWN])
    if not latest:
        return None
    examples = Memory.objects.filter(case_members__case__in=latest).select_related("scope").order_by("-id")
    return Flood(others.filter(id__lte=latest[0]).count(), latest[0], list(examples))
