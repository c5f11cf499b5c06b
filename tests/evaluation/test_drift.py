from datetime import timedelta

from django.utils import timezone

from governance.lifecycle.worker import drain
from governance.models import DriftAlert, Recall, Watermark
from tests.cast import ok


def test_failing_fixtures_are_news_once_and_again_when_more_fail(acme):
    memories = [acme.agent.write(text) for text in ("I like sushi", "My bicycle is red")]
    for memory in memories:
        ok(acme.reviewer.post("/fixtures", {"query": memory["text"], "scopes": ["user:ana"], "expect": [memory["id"]]}))

    def alerts_after(action=None, *changed):
        for memory in changed:
            ok(acme.reviewer.post(f"/memories/{memory['id']}/{action}", {"reason": "stale"}))
        ok(acme.reviewer.post("/fixture-runs"))
        drain()
        return list(DriftAlert.objects.all())

    (first,) = alerts_after("suppress", memories[0])
    assert alerts_after() == [first]
    (second,) = alerts_after("suppress", memories[1])
    assert (second != first, second.figures) == (True, {"count": 2})
    assert "2 fixtures that used to pass now fail" in acme.console("reviewer").get("/overview/").text
    assert alerts_after("restore", *memories) == []


def test_a_rise_in_empty_recalls_is_noted_hourly_for_those_who_see_every_scope(acme, other):
    def ask(days_ago, hit_count):
        at = timezone.now() - timedelta(days=days_ago)
        Recall.objects.bulk_create(Recall(tenant=acme.tenant, created_at=at, hit_count=hit_count) for _ in range(30))

    ask(9, hit_count=1)
    drain()
    ask(0, hit_count=0)
    drain()
    assert not DriftAlert.objects.exists()
    Watermark.objects.filter(name="drift").update(at=timezone.now() - timedelta(hours=1))
    drain()
    assert list(DriftAlert.objects.values_list("tenant", "kind")) == [(acme.tenant.id, "empty")]

    words = "100% of recalls found nothing, against 0% before"
    assert words in acme.console("reviewer").get("/overview/").text
    member = acme.member("reviewer")
    member.read = ["team:*"]
    member.save()
    assert [words in cast.console("reviewer").get("/overview/").text for cast in (acme, other)] == [False, False]
