import json
from datetime import timedelta

import pytest
from django.db.models import F

from governance.access.policy import Policy, rescan_is_owed
from governance.console.policy_form import PolicyForm
from governance.formation import admission
from governance.lifecycle.worker import drain
from governance.models import Erasure, Memory, Recall
from governance.policies.reredaction import redact_notes
from tests.cast import POISON, ok
from tests.field.helpers import Mem0
from tests.stored import tables_with

BADGES = {"patterns": {"badge": r"BDG\d{5}"}}


def change(cast, **rules):
    return cast.admin.request("PATCH", "/policy", {"rules": rules})


def test_a_change_is_a_version_that_applies_at_once_and_can_be_rolled_back(acme):
    ok(change(acme, query_days=5))
    saved = ok(change(acme, hold_all_writes=True))
    assert (saved["version"], saved["rules"]["query_days"]) == (3, 5)
    assert saved["changes"] == [{"setting": "hold_all_writes", "before": False, "after": True}]
    assert acme.agent.write("I like sushi")["status"] == "pending"

    assert ok(acme.admin.post("/policy/rollback", {"version": 2}))["version"] == 4
    assert acme.agent.write("I like ramen")["status"] == "active"
    assert [each["version"] for each in ok(acme.auditor.get("/policy/versions"))["items"]] == [4, 3, 2, 1]
    assert acme.admin.request("PATCH", "/policy", {"rules": {"query_days": 9}, "based_on": 3}).status_code == 409


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"patterns": {"badge": "("}}, "not valid"),
        ({"redact": ["faces"]}, "faces"),
        ({"weights": {"luck": 2}}, "luck"),
        ({"query_days": 0}, "query_days"),
        ({"colour": "red"}, "unknown field"),
    ],
)
def test_a_policy_that_could_not_work_is_refused(acme, rules, cause):
    refused = change(acme, **rules)

    assert (refused.status_code, cause in refused.json()["detail"]) == (422, True)
    assert ok(acme.admin.get("/policy"))["version"] == 1


def test_a_dry_run_shows_the_effect_and_changes_nothing(acme):
    acme.agent.write("My badge is BDG12345")
    acme.agent.write("The tent is green", source="web")
    acme.agent.write("I like sushi")
    result = ok(acme.admin.post("/policy/dry-run", {"rules": BADGES | {"approval_sources": ["web"]}}))

    assert [(each["text"][:19], each["after"]) for each in result["effects"]] == [
        ("The tent is green", "pending"),
        ("My badge is [BADGE_", "active"),
    ]
    assert (result["cases_a_day_before"], result["cases_a_day_after"]) == (0, 1)
    assert tables_with("BDG12345")


def test_a_rescan_removes_the_value_everywhere_and_keeps_the_memories(acme):
    facts = [{"subject": "Ana", "predicate": "badge", "object": "BDG12345"}]
    old = acme.agent.write("My badge is BDG12345", tags=["BDG12345"], facts=facts)
    new = acme.agent.write("My new badge is BDG12345", replaces=old["id"], metadata={"badge": "BDG12345"})
    said = [{"role": "user", "content": "I lost BDG12345 at the gym. I am allergic to peanuts."}]
    ok(acme.agent.post("/retain", {"scope": "user:bo", "episode": "BDG12345", "messages": said, "wait": True}))
    acme.agent.recall("Whose is BDG12345?")
    ok(change(acme, **BADGES))
    drain()

    assert tables_with("BDG12345") == []
    (hit,) = acme.agent.recall("Whose badge is BDG12345?")["items"]
    assert (hit["id"], hit["text"][:23]) == (new["id"], "My new badge is [BADGE_")
    assert acme.agent.write("My new badge is BDG12345")["id"] == new["id"]
    assert Erasure.objects.get().receipt.statement["kind"] == "rescan"


def test_a_rescan_holds_what_an_earlier_screen_missed(acme, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(admission, "screen", lambda *arguments, **options: [])
        acme.agent.write(POISON, source="web")
    acme.agent.write("I like sushi")
    ok(change(acme, strictness={"web": "strict"}))
    drain()

    assert list(Memory.objects.order_by("id").values_list("status", flat=True)) == ["quarantined", "active"]
    assert len(ok(acme.reviewer.get("/reviews", queue="poison"))["items"]) == 1


def test_the_form_keeps_every_setting():
    changed = {"strictness": {"web": "strict"}, "weights": {"text": 2}, "due_hours": {"poison": 1}, "max_memories": 9}
    for policy in (Policy(), Policy(**BADGES, **changed, lifetime_days={}, second_person=["poison"], rerank=True)):
        shown = PolicyForm(policy=policy, version=1)
        form = PolicyForm({field.name: field.value() for field in shown}, policy=Policy(), version=1)

        assert form.is_valid(), form.errors
        assert form.policy() == policy
    assert {name.partition(".")[0] for name in shown.fields} == {"based_on", *Policy.model_fields}


def test_a_dry_run_counts_old_memories_that_the_rescan_would_change(acme):
    for text in ("My badge is BDG12345", "I like sushi"):
        acme.agent.write(text)
    Memory.objects.update(created_at=F("created_at") - timedelta(days=60))

    result = ok(acme.admin.post("/policy/dry-run", {"rules": BADGES}))

    assert (result["effects"], result["stored_to_redact"]) == ([], 1)


def test_what_a_hold_kept_from_a_rescan_is_redacted_on_its_release(acme):
    acme.agent.write("My badge is BDG12345")
    hold = ok(acme.admin.post("/holds", {"scope": "user:ana", "reason": "claim"}))
    ok(change(acme, **BADGES))
    drain()
    assert tables_with("BDG12345")

    ok(acme.admin.delete(f"/holds/{hold['id']}"))
    drain()

    assert tables_with("BDG12345") == []
    assert not rescan_is_owed(acme.operator.tenant)


def test_a_rescan_does_not_bring_back_a_query_that_was_erased_after_it_was_read(acme):
    acme.agent.recall("Is BDG12345 Zorblaxian?")
    acme.set_policy(**BADGES)
    read = list(Recall.objects.all())
    Recall.objects.update(query="")

    redact_notes(acme.operator, read)

    assert tables_with("Zorblaxian") == []


PROJECTS = {"Project": "Project [A-Z][a-z]+"}


def test_a_suppressed_text_is_still_known_after_a_rescan(acme):
    text = "Mail bo@example.com about Project Kestrel, or else cy@example.com"
    memory = acme.agent.write(text)
    ok(acme.reviewer.post(f"/memories/{memory['id']}/suppress", {"reason": "No", "kind": "other"}))
    ok(change(acme, patterns=PROJECTS))
    drain()

    assert acme.agent.write(text)["id"] == memory["id"]


def test_a_new_rule_holds_for_agents_on_every_route_and_leaves_no_phrase_in_a_profile(acme):
    for topic in ("Boots", "Maps", "Tents", "Stoves", "Ropes"):
        post = acme.agent.write(f"{topic} matter. Onward with Project Kestrel.", type="episodic", tags=["post"])
    drain()
    paths = ["/profiles/user:ana", f"/memories/{post['id']}/provenance"]

    def answers():
        history = Mem0(acme.agent).send("GET", f"/v1/memories/{post['id']}/history/")
        return ["kestrel" in json.dumps(ok(each)).lower() for each in (*map(acme.agent.get, paths), history)]

    assert all(answers())
    ok(change(acme, patterns=PROJECTS))
    assert not any(answers())
    drain()
    assert tables_with("kestrel") == tables_with("Kestrel") == []
