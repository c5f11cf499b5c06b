"""What an import leaves waiting for approval is one question for reviewers, shown by a sample."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from governance.access.principals import Principal
from governance.audit.record import record
from governance.formation.drafts import Draft
from governance.hashing import keyed_digest
from governance.lifecycle.cases import open_case
from governance.models import CaseMemory, CaseStatus, Queue, ReviewCase
from governance.models.prepared import insert

SAMPLE_SIZE = 20
LARGEST_CASE = 2_000  # A decision changes all of a case's memories in one transaction.
RULE = "imported"


def gather(principal: Principal, import_id: UUID, pending: Sequence[Draft]) -> None:
    """Add newly saved drafts to the import's open case for their scope. The caller has locked the scopes."""
    by_scope: dict[UUID, list[Draft]] = defaultdict(list)
    for draft in pending:
        by_scope[draft.memory.scope_id].append(draft)
    for scope_id, drafts in by_scope.items():
        memories = [draft.memory for draft in drafts]
        case = _case_with_room(import_id, scope_id, len(memories))
        if case:
            insert(CaseMemory(case=case, memory=memory) for memory in memories)
            record(principal, "case.extended", case.id, memories=[memory.id for memory in memories])
        else:
            first = {"rule": RULE, "import": str(import_id), "sample": []}
            case = open_case(principal, Queue.APPROVAL, memories, [first])
        summary, *others = case.findings
        candidates = [*summary["sample"], *(str(memory.id) for memory in memories)]
        # Keeping the ids with the lowest digests gives a uniform sample, however they arrive.
        summary["sample"] = sorted(candidates, key=lambda each: keyed_digest(principal.tenant_id, each))[:SAMPLE_SIZE]
        rules = {finding["rule"] for finding in (*others, *(each for draft in drafts for each in draft.findings))}
        case.findings = [summary, *({"rule": rule} for rule in sorted(rules))]
        case.save(update_fields=["findings"])


def _case_with_room(import_id: UUID, scope_id: UUID, adding: int) -> ReviewCase | None:
    waiting = ReviewCase.objects.filter(scope_id=scope_id, queue=Queue.APPROVAL, status=CaseStatus.OPEN)
    for case in waiting.filter(id__gt=import_id).order_by("-id"):  # Ids sort by time.
        if case.findings and case.findings[0].get("import") == str(import_id):
            has_room = not case.decisions.exists() and case.members.count() + adding <= LARGEST_CASE
            return case if has_room else None
    return None
