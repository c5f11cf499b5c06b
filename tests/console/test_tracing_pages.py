import csv
import io
import re
from datetime import timedelta
from html import unescape

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.models import AuditEvent, Entity, Episode, Fact, Memory, Recall
from governance.review.provenance_graph import MOST_NODES
from tests.cast import CARD, POISON, ok

_TRACING_LINK = re.compile(r'href="(/(?:memories|episodes|entities|facts|recalls|feedback|incidents|lab)/[^"#]*)')


def lives_in(city):
    return [{"subject": "Ana", "predicate": "lives_in", "object": city, "single_valued": True}]


def recall_and_report(caller, query, scopes, **fields):
    answer = caller.recall(query, scopes, **fields)
    for hit in answer["items"]:
        ok(caller.post("/feedback", {"recall_id": answer["recall_id"], "memory_id": hit["id"], "outcome": "helpful"}))


def test_the_list_filters_by_tag_writer_day_and_hold(acme):
    memories = {
        "tagged": acme.agent.write(f"Ana pays with {CARD}", tags=["billing"]),
        "held": acme.agent.write(POISON, source="web"),
        "old": acme.key(name="Crawler", write=["*"]).write("Ana plays the cello"),
    }
    last_week = timezone.now() - timedelta(days=7)
    Memory.objects.filter(id=memories["old"]["id"]).update(created_at=last_week)
    console = acme.console("reviewer")

    def listed(**query):
        page = console.get("/memories/", query).text
        return [name for name, memory in memories.items() if memory["id"] in page]

    assert listed(tag="billing") == listed(q=CARD) == ["tagged"]
    assert listed(held=1) == ["held"]
    assert listed(writer="Crawler") == listed(since=last_week.date(), until=last_week.date()) == ["old"]
    assert listed(writer="nobody") == listed(since="soon") == []


def test_no_link_leads_to_anything_of_an_unreadable_scope(acme):
    secret = "user:zanzibar"
    hidden = acme.agent.write("Zanzibar Ltd wants a refund", secret, episode="zanzibar", facts=lives_in("Zanzibar"))
    links = [{"memory_id": hidden["id"], "kind": "derived_from"}]
    acme.agent.write("Ana says refunds take a week", "team:support", links=links, episode="run", facts=lives_in("Faro"))
    recall_and_report(acme.agent, "refund for Zanzibar", [secret, "team:support"], actor={"end_user": "zanzibar"})
    recall_and_report(acme.agent, "Zanzibar", [secret])
    ok(acme.reviewer.post("/incidents", {"match": {"episode": "zanzibar"}, "reason": "Zanzibar complained"}))
    member = acme.member("reviewer")
    member.read = member.write = ["team:*"]
    member.save()
    console = acme.console("reviewer")

    waiting = [
        f"/{name}/" for name in ("memories", "episodes", "entities", "facts", "recalls", "feedback", "incidents")
    ]
    waiting += ["/lab/?query=refund", "/incidents/new/?source=assistant"]
    for url in waiting:
        response = console.get(url)
        assert response.status_code == 200, url
        assert "zanzibar" not in response.text.lower() and hidden["id"] not in response.text, url
        waiting += {unescape(link) for link in _TRACING_LINK.findall(response.text)} - set(waiting)
    assert len(waiting) > 20
    for name, row in [
        ("episodes", Episode.objects.get(scope__name=secret)),
        ("entities", Entity.objects.filter(scope__name=secret).first()),
        ("facts", Fact.objects.get(memory=hidden["id"])),
        ("recalls", Recall.objects.get(query="Zanzibar")),
    ]:
        assert console.get(f"/{name}/{row.id}/").status_code == 404


def test_query_counts_do_not_grow_with_rows(acme):
    centre = acme.agent.write("Ana lives in Faro", episode="chat", facts=lives_in("Faro"))
    console = acme.console("admin")

    def grow(numbers):
        for number in numbers:
            writer = acme.key(read=["*"], write=["*"])
            links = [{"memory_id": centre["id"], "kind": "derived_from"}]
            writer.write(f"Ana has flat {number}", episode="chat", links=links, facts=[lives_in("Faro")[0]])
            writer.write("Ana lives in Faro", episode=f"chat {number}")
            recall_and_report(writer, "Ana lives in Faro", ["user:ana"], k=2)

    def counts():
        rows = {"episodes": Episode.objects, "entities": Entity.objects.filter(name="Ana"), "facts": Fact.objects}
        urls = [f"/{name}/" for name in (*rows, "memories", "recalls", "feedback")]
        urls += [f"/{name}/{each.earliest('created_at').id}/" for name, each in rows.items()]
        urls += [f"/memories/{centre['id']}/", f"/memories/{centre['id']}/writes/", "/incidents/new/?episode=chat"]
        found = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert console.get(url).status_code == 200
            found[url] = len(queries)
        return found

    grow(range(3))
    console.get("/memories/")
    few = counts()
    grow(range(3, MOST_NODES + 1))
    counting = 1  # a list with a second page counts its rows
    assert {url: count for url, count in counts().items() if count > few[url] + counting} == {}
    page = console.get(f"/memories/{centre['id']}/").text
    assert page.count("<foreignObject") == MOST_NODES and "Only the nearest" in page


def test_pages_that_show_text_are_audited(acme):
    memory = acme.agent.write("Ana lives in Faro", episode="chat", facts=lives_in("Faro"))
    recall_and_report(acme.agent, "Faro", ["user:ana"])
    console, viewer = acme.console("reviewer"), acme.person("reviewer").ref
    urls = [f"/memories/{memory['id']}/", "/facts/", "/feedback/", "/lab/?query=Faro", "/incidents/new/?episode=chat"]
    urls += [f"/episodes/{Episode.objects.get().id}/", f"/recalls/{Recall.objects.get().id}/"]
    for url in urls:
        before = timezone.now()
        assert "Faro" in console.get(url).text
        events = AuditEvent.objects.filter(actor=viewer, action__endswith=".viewed", created_at__gte=before)
        assert memory["id"] in str(list(events.values_list("target", "data"))), url


def test_a_report_stays_text_in_a_spreadsheet(acme):
    memory = acme.agent.write("=SUM(A1) is the total of the order", source="tool")
    acme.agent.recall("total of the order", actor={"end_user": "@ana"})
    incident = ok(acme.reviewer.post("/incidents", {"match": {"source": "tool"}, "reason": "A bad tool"}))

    def sheet(name):
        response = acme.console("reviewer").get(f"/incidents/{incident['id']}/report/", {"sheet": name})
        return list(csv.DictReader(io.StringIO(response.text)))

    assert [row["text"] for row in sheet("memories")] == [f"'{memory['text']}"]
    assert [(row["end_user"], row["memory_id"]) for row in sheet("recalls")] == [("'@ana", memory["id"])]


def test_an_erased_memory_leaves_its_pages_working_and_empty(acme):
    memory = acme.agent.write("Ana lives in Faro", episode="chat", facts=lives_in("Faro"), source="tool")
    recall_and_report(acme.agent, "Where does Ana live?", ["user:ana"])
    incident = ok(acme.reviewer.post("/incidents", {"match": {"source": "tool"}, "reason": "Not Faro"}))
    assert acme.admin.delete(f"/memories/{memory['id']}").status_code < 300
    ok(acme.reviewer.post(f"/incidents/{incident['id']}/undo", {"reason": "A false alarm"}))
    console = acme.console("admin")
    urls = [f"/memories/{memory['id']}/", f"/incidents/{incident['id']}/", f"/incidents/{incident['id']}/report/"]
    for url in [*urls, "/memories/", "/facts/", "/entities/", "/feedback/", "/incidents/"]:
        response = console.get(url)
        assert response.status_code == 200 and "Faro" not in response.text, url


def test_a_bad_answer_is_found_by_its_question_end_user_or_id(acme):
    memory = acme.agent.write("Refunds take a week", "team:support")
    acme.agent.write("Zanzibar Ltd wants a refund", "user:zanzibar")
    actor = {"end_user": "mika", "run": "4821"}
    asked = acme.agent.recall(f"Refund to {CARD}?", ["team:support", "user:zanzibar"], actor=actor)["recall_id"]
    acme.agent.recall("How long does it take?", ["team:support"])
    console = acme.console("reviewer")

    def found(words, path="/recalls/"):
        return [str(row.id) for row in console.get(path, {"q": words}).context["rows"]]

    assert found("REFUND") == found(CARD) == found("mika") == found("4821") == found(asked) == [asked]
    assert found(memory["id"], "/memories/") == [memory["id"]]
    member = acme.member("reviewer")
    member.read = member.write = ["team:*"]
    member.save()
    assert (found("refund"), found("mika"), found(asked)) == ([], [], [asked])
