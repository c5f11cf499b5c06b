"""The links and review cases of an export, restored between the memories that it has brought in."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from governance.access import gate
from governance.access.redacting import redact
from governance.lifecycle import cases, states
from governance.models import HELD, CaseMemory, CaseStatus, Decision, Link, LinkKind, Memory, Queue, Status
from governance.models.prepared import insert
from governance.review.moves import PROPOSED_MOVE
from governance.transfer import ledger
from governance.transfer.lines import CaseLine, LinkLine
from governance.transfer.restoring import foreign, local_cause, local_ids
from governance.transfer.steps import Commit, Run


def links_step(run: Run, given: Sequence[LinkLine]) -> Commit:
    def commit() -> None:
        ids = local_ids(run, (end for line in given for end in (line.origin, line.target)))
        restored = _restored(run, ids)
        targets = gate.memories(run.principal).only("lineage").in_bulk(ids.values())
        for digest, line in ledger.unseen(run.principal.tenant_id, given).items():
            origin, target = restored.get(line.origin), targets.get(ids.get(line.target))
            if origin and target and origin.id != target.id:
                _link(origin, line.relation, target)
                insert([ledger.entry(digest, origin)])

    return commit


def cases_step(run: Run, given: Sequence[CaseLine]) -> Commit:
    def commit() -> None:
        restored = _restored(run, local_ids(run, (each for line in given for each in line.memories)))
        for digest, line in ledger.unseen(run.principal.tenant_id, given).items():
            if all(each in restored for each in line.memories):
                _case(run, line, [restored[each] for each in dict.fromkeys(line.memories)])
                insert([ledger.entry(digest, restored[line.memories[0]])])

    return commit


def _restored(run: Run, ids: dict[UUID, UUID]) -> dict[UUID, Memory]:
    """Locked, by exported id. Memories that were written here keep the relations that they have."""
    local = [here for exported, here in ids.items() if here != exported]
    found = Memory.objects.filter(run.principal.write.condition(), id__in=local, writer__startswith=foreign(""))
    memories = {memory.id: memory for memory in states.locked(found.exclude(status=Status.ERASED).only("scope"))}
    return {exported: memories[here] for exported, here in ids.items() if here in memories}


def _link(origin: Memory, relation: str, target: Memory) -> None:
    if relation == LinkKind.CONFLICTS_WITH:
        return  # It comes and goes with its case.
    if relation in LinkKind.values:
        Link.objects.get_or_create(tenant_id=origin.tenant_id, origin=origin, target=target, kind=relation)
    elif relation == "superseded_by" or origin.lineage == target.lineage:
        setattr(origin, relation, target)
        origin.save(update_fields=[relation, "revision"])


def _case(run: Run, line: CaseLine, memories: list[Memory]) -> None:
    is_held = any(memory.status in HELD for memory in memories)
    if line.queue in (Queue.CONFLICT, Queue.DUPLICATE) and len(memories) != 2:
        return
    if line.queue in cases.QUEUE_OF_HELD.values() and is_held:
        if line.status == CaseStatus.OPEN and any(finding.rule == PROPOSED_MOVE for finding in line.findings):
            _propose_move_again(memories)
        return  # Saving it has opened its case, which no file may close.
    findings = [finding.model_dump(exclude_none=True) for finding in line.findings]
    case = cases.open_case(run.principal, line.queue, memories, findings)
    if line.status != CaseStatus.OPEN and case.status != line.status:
        cases.set_status(run.principal, case, line.status, "imported")
    if not case.decisions.exists():
        insert(_decisions(run, case.id, line))
    if line.status == CaseStatus.OPEN:
        cases.reconcile(run.principal, memories)


def _propose_move_again(memories: list[Memory]) -> None:
    """Or approving it would leave the memory in both scopes."""
    if len(memories) == 2 and memories[0].status == Status.ACTIVE:
        original, moved = memories
        for case in moved.cases.filter(status=CaseStatus.OPEN, queue__in=cases.HELD_QUEUES):
            case.findings = [{"rule": PROPOSED_MOVE, "from": str(original.id)}, *case.findings]
            case.rule, case.compared = PROPOSED_MOVE, True
            case.save(update_fields=["findings", "rule", "compared"])
            CaseMemory.objects.get_or_create(case=case, memory=original)


def _decisions(run: Run, case_id: UUID, line: CaseLine) -> Iterable[Decision]:
    tenant = run.principal.tenant
    for each in line.decisions:
        yield Decision(
            id=local_cause(run, each.id),
            state=each.state,
            tenant=tenant,
            case_id=case_id,
            created_at=each.created_at,
            action=each.action,
            reason=redact(tenant, each.reason),
            decided_by=foreign(each.decided_by),
            confirmed_by=each.confirmed_by and foreign(each.confirmed_by),
            undone_by=each.undone_by and foreign(each.undone_by),
        )
