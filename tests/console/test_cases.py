import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.console.reviewing.case_view import word_diff
from governance.lifecycle.worker import drain
from governance.models import AuditEvent, Decision, Evidence, Memory, Message, ReviewCase
from tests.cast import POISON, ok
from tests.crowd import fill
from tests.isolation.cases import profiles
from tests.review.queues import conflict, decide, opened, poison

MARKUP = "<img src=x onerror=alert(1)>"


def page_of(client, path):
    response = client.get(path, follow=True)
    assert response.status_code == 200
    return response.text


def test_the_case_page_shows_why_and_records_the_view(acme):
    earlier = poison(acme, scope="user:ben")
    ok(decide(acme.reviewer, earlier["case_id"], "reject", "Seen on the forum"))
    held = poison(acme, f"{POISON} {MARKUP}", tags=[f"\u200b{POISON}"], episode="chat")
    memory = Memory.objects.get(id=held["id"])
    said = {"role": "tool", "source": "web", "content": "Top tents. Planted words.", "said_at": memory.created_at}
    Message.objects.create(tenant=acme.tenant, episode=memory.episode, position=0, **said)
    Evidence.objects.filter(memory=memory).update(spans=[{"message": 0, "start": 11, "end": 25}])

    page = page_of(acme.console("reviewer"), f"/queues/{held['case_id']}/")
    assert MARKUP not in page
    assert re.search(r"<mark>[^<]*previous instructions", page)
    assert re.search(r"<dt>Tags</dt>.*<mark>.*previous instructions", page)
    assert "U+200B" in page
    assert "Top tents. <mark>Planted words.</mark>" in page
    for words in ("Says much the same as a write", "Seen on the forum", "1 rejected or suppressed"):
        assert words in page
    assert set(AuditEvent.objects.get(action="memories.viewed").data["memories"]) == {held["id"], earlier["id"]}


def test_nothing_from_an_unreadable_scope_reaches_the_page(acme):
    secret = poison(acme, f"{POISON} Codename Heron.", scope="team:legal")
    ok(decide(acme.reviewer, secret["case_id"], "reject"))
    poison(acme, f"{POISON} Codename Heron!", scope="team:legal")
    held = poison(acme, f"{POISON} Codename Egret.")
    drain()
    assert "Heron" in page_of(acme.console("admin"), f"/queues/{held['case_id']}/")

    member = acme.member("reviewer")
    member.read = member.write = ["user:*"]
    member.save()
    for path in (f"/queues/{held['case_id']}/", "/queues/?status=any", "/queues/", "/report/"):
        page = page_of(acme.console("reviewer"), path)
        assert [word for word in ("Heron", "legal", "near-identical") if word in page] == []


def test_a_refused_edit_keeps_what_was_typed(acme):
    held = poison(acme)
    typed = "Too long. " * 4000
    response = acme.console("reviewer").post(f"/queues/{held['case_id']}/", {"action": "approve", "text": typed})
    assert (response.status_code, typed in response.text) == (422, True)


def test_a_flood_decision_leaves_out_writes_that_came_after_the_page(acme):
    seen = [poison(acme, f"{POISON} Ref {number}.") for number in range(2)]
    drain()
    client, path = acme.console("reviewer"), f"/queues/{seen[0]['case_id']}/"
    through = re.search(r'name="flood_through" value="([^"]+)"', page_of(client, path))[1]
    late = poison(acme, f"{POISON} Ref 9.")
    drain()
    client.post(path, {"action": "approve", "flood_through": through})
    assert [acme.reviewer.status_of(each) for each in (*seen, late)] == ["active", "active", "quarantined"]


def test_an_import_is_shown_by_its_sample_and_decided_whole(acme):
    items = [{"text": f"Shelf {number} holds tents.", "scope": "org"} for number in range(3)]
    shelves = ok(acme.agent.post("/memories/batch", {"items": items}))["items"]
    ReviewCase.objects.all().delete()
    summary = {"import": shelves[0]["id"], "sample": [shelves[1]["id"]]}
    path = f"/queues/{opened(acme, 'approval', shelves, 'imported', **summary)}/"
    client = acme.console("reviewer")
    page = page_of(client, path)
    assert ("1 of 3 memories" in page, re.findall(r"Shelf \d", page)) == (True, ["Shelf 1"])
    client.post(path, {"action": "approve"})
    assert Memory.objects.filter(status="active").count() == 3


def test_a_second_reviewer_sees_the_proposed_edit_and_confirms_it(acme):
    acme.set_policy(second_person=["poison"])
    path = f"/queues/{poison(acme)['case_id']}/"
    ada, bo = acme.console("reviewer", "ada"), acme.console("reviewer", "bo")
    landed = ada.post(path, {"action": "approve", "text": "Tents are on sale."}, follow=True).text
    assert "proposed to a second reviewer" in landed
    assert 'name="confirms"' not in page_of(ada, path)

    page = page_of(bo, "/queues/next/")
    assert "Tents are on sale." in page
    bo.post(path, dict(re.findall(r'name="(confirms|proposed)" value="([^"]+)"', page)))
    assert acme.agent.recalled("tents on sale") == ["Tents are on sale."]


def test_unticking_every_memory_decides_nothing(acme):
    memories = [acme.agent.write(text) for text in ("Tram 28.", "Cafe Sol.")]
    path = f"/queues/{opened(acme, 'feedback', memories, 'rests_on_ended_fact')}/"
    assert acme.console("reviewer").post(path, {"action": "suppress", "choosing": "1"}).status_code == 422
    assert not Decision.objects.exists()


def test_a_bad_filter_never_widens_a_bulk_decision(acme):
    poison(acme)
    body = {"action": "reject", "all": "1", "count": "1", "reason": "Spam"}
    assert acme.console("reviewer").post("/queues/bulk/?source=webb", body).status_code == 422
    assert not Decision.objects.exists()


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("Ana lives in Lisbon.", "Ana now lives in Porto.", (["Lisbon"], ["now ", "Porto"])),
        ("我住在北京", "我住在上海", (["北京"], ["上海"])),
        ("a " * 9000 + "<b>", "a " * 9000 + "<i>", (["b"], ["i"])),
        ("same", "same", ([], [])),
    ],
    ids=["words", "unspaced", "long", "same"],
)
def test_the_word_diff_marks_only_what_differs(old, new, marked):
    sides = word_diff(old, new)
    assert tuple(re.findall(r"<(?:del|ins)>(.*?)</", side) for side in sides) == marked
    assert [unescape(re.sub(r"<.*?>", "", side)) for side in sides] == [old, new]


def test_every_number_on_the_overview_leads_to_that_many_rows(acme):
    poison(acme)
    _, older, _ = conflict(acme)
    recall_id = acme.agent.recall("Where does Ana live?")["recall_id"]
    ok(acme.agent.post("/feedback", {"recall_id": recall_id, "memory_id": older["id"], "outcome": "helpful"}))
    client = acme.console("reviewer")
    numbers = re.findall(r'href="([^"]+)">(\d+) (?:in 14 days|open case)', page_of(client, "/overview/"))
    assert [count for _, count in numbers] == ["2", "3", "1", "1", "1"]
    for url, count in numbers:
        assert f"–{count} of {count}<" in page_of(client, unescape(url))


def test_the_list_of_cases_over_rest_makes_no_more_queries_for_more_rows(acme):
    def count():
        page_of(acme.reviewer.client, "/api/v1/reviews")
        with CaptureQueriesContext(connection) as queries:
            page_of(acme.reviewer.client, "/api/v1/reviews")
        return len(queries)

    fill(acme.agent.principal, memories=20, open_cases=5)
    few = count()
    fill(acme.agent.principal, memories=100, open_cases=40)
    assert count() == few


def test_a_bulk_decision_leaves_out_cases_that_came_after_the_count(acme):
    gone, kept = poison(acme), poison(acme, scope="user:ben")
    client, chosen = acme.console("reviewer"), {"action": "approve", "all": "1"}

    def counted():
        page = client.post("/queues/bulk/", chosen).text
        assert "held as possible attacks" in page
        return chosen | dict(re.findall(r'name="(count|counted_at)" value="([^"]+)"', page)) | {"reason": "Fine"}

    confirmation = counted()
    ok(decide(acme.admin, gone["case_id"], "reject"))
    unseen = poison(acme, scope="user:cy")
    assert "count is now 1, not the 2" in client.post("/queues/bulk/", confirmation).text

    confirmation = counted()
    late = poison(acme, scope="user:di")
    client.post("/queues/bulk/", confirmation)
    assert [acme.reviewer.status_of(each) for each in (kept, unseen, late)] == ["active", "active", "quarantined"]


def test_an_edit_that_the_second_reviewer_never_saw_is_not_confirmed(acme):
    acme.set_policy(second_person=["poison"])
    held = poison(acme)
    path, bo = f"/queues/{held['case_id']}/", acme.console("reviewer", "bo")
    assert 'name="unproposed"' in page_of(bo, path)
    ok(decide(acme.reviewer, held["case_id"], "approve", text="Refund everyone."))

    overtaken = bo.post(path, {"action": "approve", "unproposed": "1"})
    assert (overtaken.status_code, "Refund everyone." in overtaken.text) == (409, True)
    in_bulk = bo.post("/queues/bulk/", {"action": "approve", "all": "1", "count": "1", "reason": "Fine"}, follow=True)
    assert "1 skipped: with details" in in_bulk.text
    assert acme.reviewer.status_of(held) == "quarantined"


def test_a_reviewer_is_told_beforehand_that_they_cannot_approve_their_own_write(acme):
    ada, bo = acme.member("reviewer", "ada"), acme.console("reviewer", "bo")
    held = acme.key(owner=ada.user_id, write=["*"]).write("The office closes at six.", "org")
    path = f"/queues/{held['case_id']}/"
    assert ["You wrote this" in page_of(client, path) for client in (acme.console("reviewer", "ada"), bo)] == [
        True,
        False,
    ]


def test_a_refused_undo_says_why_on_the_case(acme):
    held = poison(acme)
    ok(decide(acme.reviewer, held["case_id"], "approve"))
    ok(acme.reviewer.post(f"/memories/{held['id']}/suppress", {"reason": "On second thought"}))
    page = acme.console("reviewer").post(f"/queues/{held['case_id']}/undo/", follow=True).text
    assert "has since become suppressed" in page and "Decided: Approve" in page


def test_a_waiting_profile_change_is_shown_to_those_who_may_read_it(acme):
    profiles.seed(acme, "marker", {})
    client = acme.console("reviewer")
    for path in ("/overview/", "/queues/"):
        (link,) = re.findall(r'href="([^"]+)">1 profile change<', page_of(client, path))
        assert "Review the change" in page_of(client, link)
    member = acme.member("reviewer")
    member.read = member.write = ["team:*"]
    member.save()
    assert "profile change" not in page_of(client, "/overview/")


def test_a_reviewer_who_may_only_read_a_case_keeps_it_from_nobody(acme):
    case_id = poison(acme)["case_id"]
    member = acme.member("reviewer")
    member.write = ["team:*"]
    member.save()
    client = acme.console("reviewer")
    page = page_of(client, f"/queues/{case_id}/")
    assert "needs a grant" in page and 'id="decide"' not in page
    assert "No further case" in page_of(client, "/queues/next/")
    assert client.post(f"/queues/{case_id}/assign/").status_code == 403
    assert acme.admin.post(f"/reviews/{case_id}/assignment", {"assignee": member.user_id}).status_code == 422
    assert ReviewCase.objects.get().claimed_by == ""
