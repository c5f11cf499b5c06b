"""What a retain job says that it did. It holds ids, spans and reasons, but no text."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from governance.formation.extract.records import Dropped
from governance.formation.saving import Saved
from governance.models import BLOCKED, HELD, CaseMemory, CaseStatus

DROPS_LISTED = 1000  # the counts cover them all
_KEPT = ("stored", "duplicates", "held")


def empty_report(episode_id: UUID) -> dict[str, Any]:
    lists: dict[str, Any] = {name: [] for name in (*_KEPT, "dropped")}
    return {"episode_id": str(episode_id), **lists, "dropped_counts": {}}


def extended(
    report: dict[str, Any], saved: Sequence[Saved], dropped: Sequence[Dropped], positions: Sequence[int]
) -> dict[str, Any]:
    """The report with one more slice. `positions` gives each message of the slice its place in the episode."""
    drops: list[dict[str, Any]] = [
        ({"message": positions[span.position], "start": span.start, "end": span.end} if span else {}) | {"reason": why}
        for span, why in dropped
    ]
    held = [each.memory.id for each in saved if each.memory.status in HELD]
    members = CaseMemory.objects.filter(memory_id__in=held, case__status=CaseStatus.OPEN)
    cases = {memory_id: str(case_id) for memory_id, case_id in members.values_list("memory_id", "case_id")}
    lists = {name: list(report[name]) for name in _KEPT}
    for each in saved:
        memory = each.memory
        entry = {"id": str(memory.id), "status": memory.status, "spans": each.draft.spans}
        if memory.status in HELD:
            reasons = sorted({finding["rule"] for finding in each.draft.findings}) or ["already_held"]
            lists["held"].append(entry | {"case_id": cases.get(memory.id), "reasons": reasons})
        elif memory.status in BLOCKED:
            drops += [span | {"reason": f"already_{memory.status}"} for span in each.draft.spans]
        else:
            lists["stored" if each.created else "duplicates"].append(entry)
    counts = Counter(report["dropped_counts"]) + Counter(drop["reason"] for drop in drops)
    return report | lists | {"dropped": [*report["dropped"], *drops][:DROPS_LISTED], "dropped_counts": dict(counts)}
