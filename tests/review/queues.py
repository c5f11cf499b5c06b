"""Cases of each kind, opened the way that agents and the worker open them."""

from governance.lifecycle.cases import open_case
from governance.models import Memory
from tests.cast import POISON, ok


def case_of(cast, queue):
    (case,) = ok(cast.reviewer.get("/reviews", queue=queue, status="open"))["items"]
    return case


def decide(caller, case_id, action, reason="Checked", **options):
    return caller.post(f"/reviews/{case_id}/decision", {"action": action, "reason": reason, **options})


def undo(caller, case_id):
    return caller.post(f"/reviews/{case_id}/undo", {"reason": "A slip"})


def poison(cast, text=POISON, **fields):
    held = cast.agent.write(text, source="web", **fields)
    assert held["status"] == "quarantined"
    return held


def opened(cast, queue, memories, rule, **finding):
    rows = [Memory.objects.get(id=memory["id"]) for memory in memories]
    return str(open_case(cast.operator, queue, rows, [{"rule": rule, **finding}]).id)


def conflict(cast, scope="user:ana", **fields):
    older = cast.agent.write("Ana lives in Lisbon.", scope, observed_at="2025-01-01T00:00:00Z")
    newer = cast.agent.write("Ana lives in Porto.", scope, observed_at="2026-01-01T00:00:00Z", **fields)
    return opened(cast, "conflict", [older, newer], "judged_conflict"), older, newer
