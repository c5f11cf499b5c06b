import json
import re

import pytest

from governance.errors import Invalid
from governance.lifecycle.worker import drain
from governance.models import AuditEvent, Evidence, Fact, Memory, Status
from tests.cast import CARD, POISON, ok
from tests.field.helpers import memories, retain, stating
from tests.review.queues import case_of, decide
from tests.transfer.samples import CHAT, counts, imported, lines


def exported(cast, caller=None, **selection):
    response = (caller or cast.admin).get("/export", **selection)
    assert response.status_code == 200
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def of_kind(export, kind):
    return [line for line in export if line["kind"] == kind]


def comparable(export):
    """Ids become numbers, and what an import adds of its own is left out."""
    text = json.dumps(export[1:]).replace("from:", "")
    for number, memory in enumerate(of_kind(export, "memory")):
        text = text.replace(memory["id"], f"memory {number}")
    result = json.loads(re.sub(r'"(id|cause)": "([0-9a-f-]{28})[0-9a-f]{8}"', r'"\1": "\2"', text))
    for memory in of_kind(result, "memory"):
        memory["evidence"] = [each for each in memory["evidence"] if each["writer"] != "operator"]
        memory["history"] = [step for step in memory["history"] if step["code"] != "later_fact"]
    return sorted(result, key=lambda line: json.dumps([line["kind"], line.get("memories"), line.get("origin")]))


def approve(cast, memory):
    ok(cast.reviewer.post(f"/reviews/{memory['case_id']}/decision", {"action": "approve", "reason": "A drill"}))


@pytest.fixture
def history(acme):
    """A memory in every state."""
    write = acme.agent.write
    imported(acme, lines(CHAT | {"episode": "dinner"}))
    for city, year in [("Lisbon", 2020), ("Porto", 2022), ("Lisbon", 2024)]:
        facts = [{"subject": "Ana", "predicate": "lives_in", "object": city, "single_valued": True}]
        home = write(f"Ana lives in {city}", facts=facts, observed_at=f"{year}-01-01T00:00:00Z", actor={"agent": "bot"})
    first = write("Ana rows", observed_at="2021-01-01T00:00:00Z", episode="sport")
    link = {"kind": "caused_by", "memory_id": home["id"]}
    write("Ana rows", observed_at="2021-01-01T00:00:00Z", tags=["sport"], replaces=first["id"], links=[link])
    write("Ana never rows", links=[{"kind": "conflicts_with", "memory_id": home["id"]}])
    write("Ana had a cold", observed_at="2021-01-01T00:00:00Z", valid_to="2021-02-01T00:00:00Z")
    ok(acme.reviewer.post(f"/memories/{write(f'Ana pays with {CARD}')['id']}/suppress", {"reason": "stale"}))
    ok(acme.agent.post(f"/memories/{write('Ana sings')['id']}/forget"))
    write(POISON, source="web")
    write("The office closes at six", "org")
    refused = write("The office never closes", "org")
    ok(acme.reviewer.post(f"/reviews/{refused['case_id']}/decision", {"action": "reject", "reason": "It does"}))
    approve(acme, write("Refunds take five days", "org"))
    approve(acme, write(POISON + " This is a drill.", "team:security", source="web"))


def test_an_export_imports_again_with_states_facts_links_and_provenance_intact(acme, other, history):
    original = exported(acme)
    states_exported = {memory["status"] for memory in of_kind(original, "memory")}
    assert states_exported == set(Status.values) - {"erased"} and len(of_kind(original, "link")) >= 5

    row = imported(other, lines(*original), None)
    assert comparable(exported(other)) == comparable(original)
    assert counts(row) == (len(of_kind(original, "memory")), row.read - 2, 0, 2, 0)
    assert other.agent.recalled("Where does Ana live?", as_of="2023-01-01T00:00:00Z")[0] == "Ana lives in Porto"
    suppressed = Memory.objects.get(tenant=other.tenant, status="suppressed")
    assert ok(other.reviewer.post(f"/memories/{suppressed.id}/restore", {"reason": "right"}))["status"] == "active"

    approved = Memory.objects.get(tenant=other.tenant, verdict="approved")
    provenance = other.reviewer.get(f"/memories/{approved.id}/provenance").text
    assert "A drill" in provenance and acme.agent.principal.ref in provenance

    evidence = Evidence.objects.count()
    for cast in (acme, other):
        again = imported(cast, lines(*original), None)
        assert (again.stored, again.held, again.messages, again.duplicates) == (0, 0, 0, row.read)
    assert Evidence.objects.count() == evidence


def test_a_scope_or_an_episode_is_exported_alone(acme):
    near = acme.agent.write("Bo rows", "user:bo")
    acme.agent.write("Ana rows", episode="monday", links=[{"memory_id": near["id"]}])
    acme.agent.write("Ana sings", episode="tuesday")

    by_scope, by_episode = exported(acme, scope="user:ana"), exported(acme, episode="monday")
    assert [memory["text"] for memory in of_kind(by_scope, "memory")] == ["Ana rows", "Ana sings"]
    assert [memory["text"] for memory in of_kind(by_episode, "memory")] == ["Ana rows"]
    assert near["id"] not in json.dumps(by_scope)
    assert AuditEvent.objects.filter(action="memories.exported").count() == 2
    assert acme.admin.get("/export", scope="user:nobody").status_code == 404
    assert len(of_kind(exported(acme, acme.key("admin", read=["user:bo"], write=["user:bo"])), "memory")) == 1


def test_an_edited_export_is_still_redacted_and_screened(acme, other):
    for text in ("Ana rows", "Ana sings", "Ana paints"):
        acme.agent.write(text)
    header, first, second, third, end = exported(acme)
    first["text"], second["text"] = POISON, f"Ana pays with {CARD}"
    third |= {"text": POISON + " Now.", "status": "replaced", "released": True}
    imported(other, lines(header, first, second, third, end), None)

    stored = Memory.objects.filter(tenant=other.tenant).order_by("id")
    assert [(each.status, each.released) for each in stored] == [
        ("quarantined", False),
        ("active", True),
        ("replaced", False),
    ]
    assert CARD not in stored[1].text
    assert stored[1].writer == f"from:{acme.agent.principal.ref}"


def test_an_export_that_is_cut_off_or_newer_is_refused(acme, other):
    acme.agent.write("Ana rows")
    header, memory, end = exported(acme)

    with pytest.raises(Invalid, match="cut off"):
        imported(other, lines(header, memory))
    with pytest.raises(Invalid, match="Upgrade"):
        imported(other, lines(header | {"version": 2}, memory, end))
    assert not Memory.objects.filter(tenant=other.tenant).exists()


def only(cast, **fields):
    return Memory.objects.get(tenant=cast.tenant, **fields)


def active_texts(cast):
    return sorted(Memory.objects.filter(tenant=cast.tenant, status="active").values_list("scope__name", "text"))


def test_merges_moves_and_promotions_can_be_undone_after_an_import(acme, other):
    write, why = acme.agent.write, {"reason": "checked"}
    pair = [write("Ana owns a canoe")["id"], write("Ana has got a canoe")["id"]]
    walks, plan = write("Ana walks"), write("Ana plans a trip", type="working")
    before = active_texts(acme)
    case = ok(acme.reviewer.post("/reviews", {"kind": "duplicate", "memory_ids": pair, **why}))
    ok(acme.reviewer.post(f"/reviews/{case['id']}/decision", {"action": "merge", "text": "Ana canoes", **why}))
    ok(acme.reviewer.post(f"/memories/{walks['id']}/move", {"scope": "user:bo", **why}))
    ok(acme.reviewer.post(f"/memories/{plan['id']}/promote", why))

    original = exported(acme)
    imported(other, lines(*original), None)
    assert comparable(exported(other)) == comparable(original)

    (case,) = ok(other.reviewer.get("/reviews", status="decided"))["items"]
    ok(other.reviewer.post(f"/reviews/{case['id']}/undo", why))
    ok(other.reviewer.post(f"/memories/{only(other, scope__name='user:bo').id}/undo", why))
    ok(other.reviewer.post(f"/memories/{only(other, text='Ana plans a trip', status='active').id}/undo", why))
    assert active_texts(other) == before
    assert only(other, text="Ana plans a trip", status="active").type == "working"


def test_what_redaction_made_longer_than_a_limit_comes_back(acme, other):
    def filled(size):
        return ("to a@b.io " * size)[: size - 1] + "."

    facts = [{"subject": filled(200), "predicate": "writes", "object": filled(2_000)}]
    acme.agent.write("word " * 6_380 + filled(100), tags=[filled(200)], speaker=filled(200), facts=facts)
    original = exported(acme)
    assert len(original[1]["text"]) > 32_000

    assert counts(imported(other, lines(*original), None))[-1] == 0
    assert comparable(exported(other)) == comparable(original)


@pytest.mark.parametrize("times", [{}, {"at": "2024-03-15T00:00:00Z"}])
def test_a_conversation_goes_on_after_an_import_without_being_repeated(acme, other, times):
    said = [{"role": "user", "content": text, **times} for text in ("I row.", "I sing.", "I paint.")]
    chat = {"scope": "user:ana", "episode": "chat"}
    ok(acme.agent.post("/retain", chat | {"messages": said[:2]}))
    imported(other, lines(*exported(acme)), None)

    ok(other.agent.post("/retain", chat | {"messages": said}))
    assert [line["content"] for line in of_kind(exported(other), "message")] == ["I row.", "I sing.", "I paint."]


def test_lost_lines_are_reported_and_unknown_fields_are_not(acme, other):
    acme.agent.write("Ana rows", actor={"agent": "bot"})
    acme.agent.write("Ana sings")
    header, first, _, end = exported(acme)
    first["evidence"][0]["actor"]["later"] = first["later"] = header["later"] = 1

    row = imported(other, lines(header, first, end), None)
    assert (row.stored, row.skipped) == (1, [])
    assert row.notices == ["The export was changed after it was made. Lines of the kind memory: 1, not 2."]


def test_each_of_several_exports_in_one_file_must_be_whole(acme, other):
    acme.agent.write("Ana rows")
    header, memory, end = exported(acme)

    assert imported(other, lines(header, memory, end, header, memory, end), None).notices == []
    with pytest.raises(Invalid, match="cut off"):
        imported(other, lines(header, memory, header, memory, end))
    with pytest.raises(Invalid, match="Upgrade"):
        imported(other, lines(header, memory, end, header | {"version": 2}, memory, end))


def test_an_episode_whose_name_was_erased_comes_back_with_its_memories(acme, other):
    retain(acme.agent, ("user", "I am allergic to peanuts."), episode="call with Quilp")
    ok(acme.admin.post("/erasures", {"names": ["Quilp"], "reason": "asked"}))
    drain()
    row = imported(other, lines(*exported(acme)), None)

    assert (row.stored, row.messages) == (1, 1)


def test_a_proposed_move_is_still_a_move_after_an_import(acme, other):
    original = acme.agent.write("Deploys need two approvals")
    ok(acme.reviewer.post(f"/memories/{original['id']}/move", {"scope": "team:web", "reason": "For all"}))
    imported(other, lines(*exported(acme)), None)
    ok(decide(other.reviewer, case_of(other, "approval")["id"], "approve"))

    assert [memory["scope"] for memory in memories(other.agent, status="active")] == ["team:web"]


def test_a_fact_keeps_the_source_that_stated_it(acme, other):
    acme.agent.write("Ana rows", source="user")
    acme.agent.write("Ana rows", **stating("Ana", "sport", "rowing", 2020))
    imported(other, lines(*exported(acme)), None)

    assert Fact.objects.get(tenant=other.tenant).stated_by == "assistant"
