from datetime import timedelta

import click
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.utils import timezone

from governance.access.policy import Policy
from governance.console.policy_form import PolicyForm
from governance.evaluation import runs
from governance.evolution.merging import merge
from governance.lifecycle.states import Why
from governance.lifecycle.worker import drain, finish
from governance.models import Fixture, FixtureRun, Job, Memory, Recall
from memory_admin.commands.fixtures import command
from tests.cast import CARD, ok
from tests.stored import tables_with

CANARY = "Zorblaxian"


def add(cast, query, scopes=("user:ana",), **fields):
    return ok(cast.reviewer.post("/fixtures", {"query": query, "scopes": list(scopes), **fields}))


def run(cast, caller=None):
    job = finish(Job.objects.get(id=ok(cast.reviewer.post("/fixture-runs"))["id"]))
    return ok((caller or cast.reviewer).get(f"/fixture-runs/{job.id}"))


def tally(report):
    return report["passed"], report["failed"], report["outdated"]


def upload(cast, text):
    return cast.reviewer.client.post("/api/v1/fixtures/upload", text.encode(), "text/csv")


def test_text_is_matched_by_whole_words_and_a_run_is_no_recall(acme):
    acme.agent.write("The shop uses pnpm as its package manager")
    assert add(acme, "Which package manager?", expect=["USES  pnpm"], forbid=["npm"])["outcome"] == "passed"
    assert add(acme, "Which package manager?", forbid=["pnpm"])["causes"] == [
        "What must not come back did, in place 1."
    ]
    assert add(acme, "Which package manager?", expect=["yarn"])["outcome"] == "failed"
    assert "not in the top 10" in add(acme, "How tall is Everest?", expect=["pnpm"])["causes"][0]
    assert tally(run(acme)) == (1, 3, 0)
    assert not Recall.objects.exists()


def test_a_fixture_follows_edits_and_merges_and_a_suppression_raises_the_alert(acme):
    first = acme.agent.write("I like sushi")
    add(acme, "What food do I like?", expect=[first["id"]])
    edited = acme.agent.write("I like sushi a lot", replaces=first["id"])
    pair = Memory.objects.filter(id__in=[edited["id"], acme.agent.write("I like ramen")["id"]])
    merged = merge(acme.operator, list(pair), Why("test"))
    assert tally(run(acme)) == (1, 0, 0)
    assert ok(acme.reviewer.get("/quality"))["alerts"] == []

    ok(acme.reviewer.post(f"/memories/{merged.id}/suppress", {"reason": "stale"}))
    assert run(acme)["problems"][0]["causes"] == ["The expected memory is suppressed."]
    run(acme)
    assert list(FixtureRun.objects.order_by("id").values_list("regressions", flat=True)) == [0, 1, 0]
    assert ok(acme.reviewer.get("/quality"))["alerts"] == [{"kind": "fixtures", "count": 1}]


def test_a_later_truth_outdates_a_fixture(acme):
    def lives_in(city):
        fact = {"subject": "Ana", "predicate": "lives_in", "object": city, "single_valued": True}
        return acme.agent.write(f"Ana lives in {city}", facts=[fact])

    add(acme, "Where does Ana live?", expect=[lives_in("Lisbon")["id"]])
    add(acme, "Where does Ana live?", expect=["Lisbon"])
    lives_in("Oslo")
    report = run(acme)
    assert tally(report) == (0, 0, 2)
    assert all("was superseded on" in each["causes"][0] for each in report["problems"])


def test_erasing_a_memory_takes_the_text_of_the_fixtures_about_it(acme):
    memory = acme.agent.write(f"My cat {CANARY} has a rare illness")
    acme.agent.write("I like sushi")
    add(acme, "Is my pet poorly?", expect=[memory["id"]])
    add(acme, "How is my cat?", expect=["rare illness"])
    add(acme, f"Does {CANARY} like sushi?", expect=["sushi"])
    add(acme, "What food do I like?", expect=["sushi"])
    acme.admin.delete(f"/memories/{memory['id']}")
    drain()
    assert [tables_with(text) for text in (CANARY, "rare illness", "poorly")] == [[], [], []]
    report = run(acme)
    assert tally(report) == (1, 0, 3)
    assert "erased" in report["problems"][0]["causes"][0]


def test_erasing_a_person_reaches_fixtures_in_their_scope_and_elsewhere(acme):
    acme.agent.write("I like sushi")
    lunch = acme.agent.write("Lunch is at noon", "team:x")
    add(acme, "When is lunch?", ["team:x", "user:ana"], expect=[lunch["id"]])
    add(acme, "Any secret cravings?", expect=["sushi"])
    add(acme, f"When does {CANARY} eat?", ["team:x"], forbid=[f"{CANARY} skips lunch"])
    ok(acme.admin.post("/erasures", {"reason": "asked", "scope": "user:ana", "names": [CANARY]}))
    drain()
    assert tables_with(CANARY) == tables_with("cravings") == []
    assert tally(run(acme)) == (1, 0, 1)


def test_fixture_text_is_redacted_when_saved_and_by_a_rescan(acme):
    acme.agent.write(f"My card is {CARD} and my ticket is ZQ-99173")
    assert add(acme, f"Is my card {CARD}?", expect=[CARD, "ZQ-99173"])["outcome"] == "passed"
    ok(acme.admin.request("PATCH", "/policy", {"rules": {"patterns": {"ticket": r"ZQ-\d+"}}}))
    drain()
    assert tables_with(CARD) == tables_with("ZQ-99173") == []
    assert tally(run(acme)) == (1, 0, 0)


@pytest.mark.parametrize("rules", [{"weights": {"threshold": 10}}, {"patterns": {"dish": "like sushi"}}])
def test_a_policy_that_would_break_a_fixture_needs_force(acme, rules):
    acme.agent.write("I like sushi")
    fixture = add(acme, "What food do I like?", expect=["sushi"])
    add(acme, "What food do I like?", expect=["already failing"])
    failing = ok(acme.admin.post("/policy/dry-run", {"rules": rules}))["failing_fixtures"]
    assert [each["fixture_id"] for each in failing] == [fixture["id"]]
    assert acme.admin.request("PATCH", "/policy", {"rules": rules}).status_code == 409
    assert ok(acme.admin.request("PATCH", "/policy", {"rules": rules, "force": True}))["version"] == 2
    drain()
    assert tally(run(acme)) == (0, 2, 0)


def test_the_console_shows_what_a_policy_would_break_before_it_saves_it(acme):
    acme.agent.write("I like sushi")
    add(acme, "What food do I like?", expect=["sushi"])
    form = PolicyForm(policy=Policy(weights={"threshold": 10}), version=1)
    filled = {field.name: field.value() for field in form if field.value() not in (None, False)}
    console = acme.console("admin")
    assert b"What food do I like?" in console.post("/policy/edit/", filled).content
    assert console.post("/policy/edit/", filled | {"save": "1"}).status_code == 422
    assert console.post("/policy/edit/", filled | {"save": "force"}).status_code == 302


def test_the_command_line_fails_unless_fixtures_were_checked_and_passed(acme, monkeypatch, tmp_path):
    def status(*arguments):
        try:
            return command.main([*arguments, "--tenant", "acme"], standalone_mode=False)
        except click.ClickException as error:
            return error.message

    monkeypatch.setattr("memory_admin.commands.fixtures.operator_of", lambda slug: acme.operator)
    memory = acme.agent.write("I like sushi")
    assert "Nothing was checked" in status("run")
    (tmp_path / "f.csv").write_text("query,scope,expect\nWhat food?,user:ana,sushi\n")
    status("add", str(tmp_path / "f.csv"))
    assert status("run") == 0
    acme.reviewer.post(f"/memories/{memory['id']}/suppress", {"reason": "stale"})
    assert status("run") == 1


def test_an_upload_is_all_or_nothing_and_can_be_repeated(acme):
    acme.agent.write("I like sushi, and ramen")
    good = 'Question;Scope;Must return;Must not;Note\nFood?;user:ana;"sushi, and\nramen";pizza;x\n'
    refused = upload(acme, f"{good}Drink?;user:nobody;tea;;\nDrink?;user:ana;;;\n")
    assert refused.status_code == 422
    assert b"user:nobody" in refused.content
    assert b"what must come back" in refused.content
    assert not Fixture.objects.exists()

    assert ok(upload(acme, good)) == {"added": 1, "already_there": 0, "ignored_columns": ["Note"]}
    line = '{"query": "Food?", "scopes": ["user:ana"], "expect": ["sushi, and", "ramen"], "forbid": "pizza"}\n'
    assert ok(upload(acme, line * 2))["already_there"] == 2
    page = acme.console("reviewer").post(
        "/quality/fixtures/upload/", {"file": SimpleUploadedFile("f.csv", good.encode())}, follow=True
    )
    assert b"Already there: 1" in page.content


def test_a_reviewer_sees_only_fixtures_within_their_grants(acme):
    acme.agent.write("I like sushi")
    hidden = acme.agent.write("I like ramen", "user:bo")
    add(acme, "What food?", expect=["sushi"])
    both = add(acme, "What food?", ["user:ana", "user:bo"], forbid=["ramen"])
    limited = acme.key("reviewer", read=["user:ana"], write=["user:ana"])
    assert tally(run(acme, limited)) == (1, 0, 0)
    assert limited.get(f"/fixtures/{both['id']}").status_code == 404
    assert limited.post("/fixtures", {"query": "x", "scopes": ["user:bo"], "expect": ["x"]}).status_code == 403
    assert (
        limited.post("/fixtures", {"query": "x", "scopes": ["user:ana"], "expect": [hidden["id"]]}).status_code == 422
    )


def test_fixtures_run_on_a_schedule(acme):
    acme.agent.write("I like sushi")
    add(acme, "What food?", expect=["sushi"])
    drain()
    drain()
    assert FixtureRun.objects.count() == 1
    FixtureRun.objects.update(created_at=F("created_at") - runs.INTERVAL)
    drain()
    assert [each["passed"] for each in ok(acme.reviewer.get("/fixture-runs"))["items"]] == [1, 1]


@pytest.mark.parametrize(("empty_now", "alerts"), [(7, []), (20, ["empty"])])
def test_more_empty_recalls_than_chance_explains_raise_an_alert(acme, empty_now, alerts):
    for days_ago, empty, count in ((9, 10, 100), (0, empty_now, 30)):
        at = timezone.now() - timedelta(days=days_ago)
        rows = [Recall(tenant=acme.tenant, created_at=at, hit_count=int(number >= empty)) for number in range(count)]
        Recall.objects.bulk_create(rows)
    figures = ok(acme.reviewer.get("/quality"))
    assert [alert["kind"] for alert in figures["alerts"]] == alerts
    assert (figures["recalls"], figures["empty_recalls"]) == (130, 10 + empty_now)
    assert (b"recalls found nothing" in acme.console("reviewer").get("/quality/").content) == bool(alerts)


def test_never_used_leaves_out_the_new_and_the_recalled(acme):
    for text in ("I like sushi", "My bicycle is red"):
        acme.agent.write(text)
    acme.agent.recall("sushi", k=1)
    Memory.objects.update(created_at=F("created_at") - timedelta(days=8))
    acme.agent.write("I play chess")
    assert ok(acme.reviewer.get("/quality"))["never_used"] == 1
    assert b"bicycle" in acme.console("reviewer").get("/quality/never-used/").content
