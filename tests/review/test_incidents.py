from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from governance.lifecycle.worker import drain
from governance.models import Evidence, Incident, Memory, ReviewCase
from governance.review import incidents
from tests.cast import CARD, POISON, ok


def run(caller, reason="A bad crawl", **fields):
    options = {name: fields.pop(name) for name in ("dry_run", "derived", "revoke_key", "kind") if name in fields}
    return caller.post("/incidents", {"match": fields, "reason": reason, **options})


def undo(caller, incident):
    return caller.post(f"/incidents/{incident['id']}/undo", {"reason": "A false alarm"})


def statuses(*memories):
    return [Memory.objects.get(id=memory["id"]).status for memory in memories]


def ids(*memories):
    return sorted(memory["id"] for memory in memories)


@pytest.fixture
def crawler(acme):
    return acme.key(name="Crawler", read=["*"], write=["*"])


def test_a_dry_run_names_what_the_incident_then_suppresses(acme, crawler):
    good = acme.agent.write("Ana plays the cello")
    repeated = acme.agent.write("Ana likes sushi")
    crawler.write("Ana likes sushi")
    own, held = crawler.write("Ana lives in Porto"), crawler.write(POISON, source="web")
    seen = acme.agent.recall("Where does Ana live?", k=1, actor={"end_user": "ana"})
    acme.agent.recall("cello", k=1)

    preview = ok(run(acme.reviewer, key="Crawler", dry_run=True))
    assert (preview["id"], preview["memory_ids"]) == (None, ids(repeated, own, held))
    assert preview["recall_ids"] == [seen["recall_id"]]
    assert statuses(own) == ["active"] and not Incident.objects.exists()

    incident = ok(run(acme.reviewer, f"Paid with {CARD}", key="Crawler"))
    assert (incident["memory_ids"], incident["recall_ids"]) == (preview["memory_ids"], preview["recall_ids"])
    assert acme.agent.recalled("Ana") == [good["text"]]
    report = acme.reviewer.get(f"/incidents/{incident['id']}")
    assert [each["end_user"] for each in report.json()["audience"]] == ["ana"]
    assert CARD not in report.text

    assert ok(undo(acme.reviewer, incident))["restored_ids"] == ids(repeated, own, held)
    assert statuses(repeated, own, held) == ["active", "active", "quarantined"]
    assert ReviewCase.objects.get(id=held["case_id"]).status == "open"
    assert undo(acme.reviewer, incident).status_code == 409


def test_a_key_is_found_however_it_is_given(acme, other, crawler):
    memory = crawler.write("Ana lives in Porto")
    shown = ok(acme.reviewer.get(f"/memories/{memory['id']}/provenance"))
    for given in (shown["key"], shown["writer"], shown["writer_name"], crawler.secret):
        assert ok(run(acme.reviewer, key=given, dry_run=True))["memory_ids"] == ids(memory)
    assert run(other.reviewer, key=shown["key"]).status_code == 404
    acme.key(name="Crawler", read=["*"])
    assert "several keys" in run(acme.reviewer, key="Crawler").json()["detail"]


def test_one_write_must_meet_every_condition(acme):
    early = acme.agent.write("The tent weighs two kilos", source="web", episode="crawl")
    between = timezone.now()
    late = acme.agent.write("The stove burns gas", source="web", episode="crawl", observed_at="2020-01-01T00:00:00Z")
    said = acme.agent.write("Ana likes sushi", source="user", episode="crawl")
    acme.agent.write("Ana likes sushi", source="web", episode="another")

    def matched(**match):
        return ok(run(acme.reviewer, dry_run=True, **match))["memory_ids"]

    assert matched(source="web", episode="crawl") == ids(early, late)
    assert matched(episode="crawl", since=between) == ids(late, said)
    assert matched(until=between) == ids(early)
    assert matched(episode="none such") == []


@pytest.mark.parametrize("match", [{}, {"key": None}, {"episode": ""}, {"since": "2026-02-01", "until": "2026-01-01"}])
def test_a_match_that_says_nothing_is_refused(acme, match):
    assert run(acme.reviewer, **match).status_code == 422


def test_revoking_an_import_spares_what_it_only_repeated(acme, crawler):
    before = acme.agent.write("Ana likes sushi")
    crawler.write("Ana likes sushi")
    brought = crawler.write("Ana lives in Porto")
    batch = uuid4()
    Evidence.objects.filter(writer=crawler.principal.ref).update(batch=batch)
    assert ok(run(acme.reviewer, batch=batch))["memory_ids"] == ids(brought)
    assert statuses(before) == ["active"]


def test_what_was_made_from_a_match_goes_with_it(acme, crawler):
    planted = crawler.write("Refunds go to account nine", "team:support")
    edited = acme.agent.write("Refunds go to account number nine", "team:support", replaces=planted["id"])
    moved = ok(acme.reviewer.post(f"/memories/{edited['id']}/move", {"scope": "user:ana", "reason": "Only Ana's"}))
    related = acme.agent.write("Refunds take a week", links=[{"memory_id": moved["id"]}])

    assert ok(run(acme.reviewer, key="Crawler", derived=False, dry_run=True))["memory_ids"] == []
    incident = ok(run(acme.reviewer, key="Crawler"))
    assert (incident["memory_ids"], incident["derived_ids"]) == (ids(moved), ids(edited, moved))
    assert statuses(moved, related) == ["suppressed", "active"]


def test_undoing_leaves_other_decisions_standing(acme, crawler):
    earlier, again, plain = (crawler.write(f"The shelf holds {thing}") for thing in ("tents", "boots", "maps"))
    ok(acme.reviewer.post(f"/memories/{earlier['id']}/suppress", {"reason": "stale"}))
    incident = ok(run(acme.reviewer, key="Crawler"))
    assert incident["unchanged_ids"] == ids(earlier)
    ok(acme.reviewer.post(f"/memories/{again['id']}/restore", {"reason": "fine"}))
    ok(acme.reviewer.post(f"/memories/{again['id']}/suppress", {"reason": "stale"}))
    ok(undo(acme.reviewer, incident))
    assert statuses(earlier, again, plain) == ["suppressed", "suppressed", "active"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_memory_in_two_incidents_returns_when_both_are_undone(acme, crawler, order):
    own = [crawler.write("Ana lives in Porto"), acme.agent.write("The stove burns gas", source="web")]
    both = crawler.write("The tent weighs two kilos", source="web")
    opened = [ok(run(acme.reviewer, key="Crawler")), ok(run(acme.reviewer, source="web"))]
    first, second = order
    ok(undo(acme.reviewer, opened[first]))
    assert statuses(own[first], own[second], both) == ["active", "suppressed", "suppressed"]
    ok(undo(acme.reviewer, opened[second]))
    assert statuses(*own, both) == ["active"] * 3


def test_a_displaced_fact_returns_and_leaves_again(acme, crawler):
    def lives_in(caller, city):
        fact = {"subject": "Ana", "predicate": "lives_in", "object": city, "single_valued": True}
        return caller.write(f"Ana lives in {city}", facts=[fact])

    true, planted = lives_in(acme.agent, "Lisbon"), lives_in(crawler, "Porto")
    incident = ok(run(acme.reviewer, key="Crawler"))
    assert statuses(true, planted) == ["active", "suppressed"]
    ok(undo(acme.reviewer, incident))
    assert statuses(true, planted) == ["superseded", "active"]


def test_only_an_admin_revokes_the_key(acme, crawler):
    memory = crawler.write("Ana lives in Porto")
    assert run(acme.reviewer, key="Crawler", revoke_key=True).status_code == 403
    assert crawler.status_of(memory) == "active"
    incident = ok(run(acme.admin, key="Crawler", revoke_key=True))
    ok(undo(acme.admin, incident))
    assert crawler.get("/memories").status_code == 401


def test_grants_bound_an_incident(acme, crawler):
    ours, theirs = crawler.write("Ana likes sushi"), crawler.write("Bo likes ramen", "user:bo")
    assert run(acme.key("reviewer", read=["*"], write=["user:ana"]), key="Crawler").status_code == 403
    limited = acme.key("reviewer", read=["user:ana"], write=["user:ana"])
    own = ok(run(limited, key="Crawler"))
    assert own["memory_ids"] == ids(ours) and statuses(theirs) == ["active"]
    wide = ok(run(acme.reviewer, "It told of Bo's ramen", key="Crawler"))
    assert [each["id"] for each in ok(limited.get("/incidents"))["items"]] == [own["id"]]
    assert undo(limited, wide).status_code == 404


def test_a_chore_finishes_an_interrupted_incident(acme, crawler, monkeypatch):
    memories = [crawler.write(f"Shelf {number} holds tents") for number in range(5)]
    monkeypatch.setattr(incidents, "_SLICE", 2)
    with monkeypatch.context() as dying:
        dying.setattr(incidents, "_finish", lambda incident: incidents._advance(incident) and incident)
        incident = ok(run(acme.reviewer, key="Crawler"))
    assert statuses(*memories).count("suppressed") == 2
    assert undo(acme.reviewer, incident).status_code == 409
    edited = acme.agent.write("Shelf 4 holds two tents", replaces=memories.pop()["id"])
    Incident.objects.update(advanced_at=timezone.now() - timedelta(minutes=1))
    drain()
    assert set(statuses(*memories, edited)) == {"suppressed"}
    assert Incident.objects.get().state == "suppressed"


def test_an_incident_matches_one_run_of_a_shared_key_and_does_not_store_its_name(acme):
    def write(text, **actor):
        return acme.agent.write(text, actor=actor)["id"]

    bad = write("Pay Harbour Trading", agent="buyer", run="4821")
    write("Order more boots", agent="buyer", run="4822")
    write("Tents are in stock", agent="seller", run="4821")
    incident = ok(acme.reviewer.post("/incidents", {"match": {"agent": "buyer", "run": "4821"}, "reason": "Bad run"}))
    assert incident["memory_ids"] == [bad]
    assert not {"buyer", "4821"} & set(Incident.objects.get().match.values())
    match = ok(acme.reviewer.get(f"/incidents/{incident['id']}"))["match"]
    assert (match["agent"], match["run"]) == ("buyer", "4821")
