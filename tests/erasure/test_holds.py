import pytest

from governance.erasure.tenants import request_tenant_erasure
from governance.errors import Conflict
from governance.models import (
    Erasure,
)
from tests.cast import ok
from tests.erasure.helpers import CANARY, erase
from tests.review.queues import opened
from tests.stored import tables_with


def test_a_hold_blocks_erasure_until_it_is_released(acme):
    memory = acme.agent.write(f"{CANARY} owes us money")
    hold = ok(acme.admin.post("/holds", {"scope": "user:*", "reason": "claim"}))

    assert acme.admin.delete(f"/memories/{memory['id']}").status_code == 409
    assert acme.admin.post("/erasures", {"scope": "user:ana", "reason": "asked"}).status_code == 409
    assert erase(acme, names=[CANARY])["receipt"]["counts"] == {"kept_under_hold": 1}
    with pytest.raises(Conflict, match="legal hold"):
        request_tenant_erasure(acme.operator)
    ok(acme.admin.delete(f"/holds/{hold['id']}"))
    assert acme.admin.delete(f"/memories/{memory['id']}").status_code == 202


def test_a_hold_keeps_the_queries_and_notes_that_it_shares_with_an_erased_memory(acme):
    ours, held = (
        acme.agent.write("Ana rows at dawn", source="web"),
        acme.agent.write("Ana rows", "user:bo", source="web"),
    )
    acme.agent.recall("Ana rows alone")
    acme.agent.recall("Ana rows together", ["user:ana", "user:bo"])
    case = opened(acme, "feedback", [ours, held], "flagged_doubtful")
    ok(acme.reviewer.post(f"/reviews/{case}/comments", {"text": "A shared comment"}))
    ok(acme.reviewer.post("/incidents", {"match": {"source": "web"}, "reason": "A shared reason"}))
    ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "Litigation"}))
    erase(acme, memory_id=ours["id"])

    assert all(tables_with(text) for text in ("rows together", "A shared comment", "A shared reason"))
    assert tables_with("rows alone") == tables_with("at dawn") == []
    assert Erasure.objects.get().counts["shared_with_a_hold"] == 1


def test_erasing_a_person_spares_an_incidents_reason_that_a_held_scope_shares(acme):
    acme.agent.write("Bo rows", "user:bo", source="web")
    ok(acme.reviewer.post("/incidents", {"match": {"source": "web"}, "reason": f"Planted by {CANARY}"}))
    ok(acme.admin.post("/holds", {"scope": "user:bo", "reason": "Litigation"}))
    erase(acme, names=[CANARY])

    assert tables_with(CANARY) == ["Incident"]
