import json
import re

import pytest

from governance.errors import Invalid
from governance.models import AuditEvent, Evidence, Memory
from tests.cast import CARD, POISON, ok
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
        memory["evidence"] = memory["evidence"][:1]
        steps = [step for step in memory["history"] if step["code"] != "later_fact"]
        memory["history"] = [step | {"cause": None} if step["code"] == "edited" else step for step in steps]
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
    approve(acme, write("Refunds take five days", "org"))
    approve(acme, write(POISON + " This is a drill.", "team:security", source="web"))


def test_an_export_imports_again_with_states_facts_links_and_provenance_intact(acme, other, history):
    original = exported(acme)
    states_exported = {memory["status"] for memory in of_kind(original, "memory")}
    assert len(states_exported) == 8 and len(of_kind(original, "link")) >= 5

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
