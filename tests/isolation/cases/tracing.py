from governance.models import Fact, Mention
from tests.cast import ok
from tests.isolation.world import REVIEWERS, USERS, Scoped


def seed(cast, marker, ids):
    admin = cast.admin
    working = admin.write(f"The order is half done {marker}", "user:tracer", type="working")
    promoted = admin.write(f"Orders need two approvals {marker}", "user:tracer", type="working")
    ok(admin.post(f"/memories/{promoted['id']}/promote", {"reason": marker}))
    admin.write(f"The shop has moved {marker}", "user:tracer", episode=f"crawl {marker}")
    incident = ok(admin.post("/incidents", {"match": {"episode": f"crawl {marker}"}, "reason": marker}))
    recall = admin.recall(f"order {marker}", ["user:tracer"])
    report = {"recall_id": recall["recall_id"], "memory_id": working["id"], "outcome": "irrelevant"}
    fact = Fact.objects.filter(memory_id=ids["memory_id"]).first()
    return {
        "working_id": working["id"],
        "promoted_id": promoted["id"],
        "incident_id": incident["id"],
        "feedback_id": ok(admin.post("/feedback", report))["id"],
        "fact_id": fact.id,
        "episode_id": fact.memory.episode_id,
        "entity_id": Mention.objects.filter(memory_id=ids["memory_id"]).first().entity_id,
        "writer_id": admin.principal.ref.removeprefix("key:"),
    }


def reason(ids):
    return {"reason": "checked"}


def about(name):
    return lambda ids: {"memory_id": ids[name]}


def move(ids):
    return {"scope": "user:bo", "reason": "checked"}


def edit(ids):
    return {"text": "The order was corrected", "reason": "checked"}


def by_key(ids):
    return {"key": ids["writer_id"]}


def of_memory(ids):
    return {"memory": ids["memory_id"]}


PLAIN_PAGES = (
    *("memory-detail", "memory-writes", "memory-lookalikes", "episode-list", "episode-memories"),
    *("memory-suppress", "memory-restore", "memory-promote", "memory-edit", "memory-move", "memory-undo"),
    *("entity-list", "entity-detail", "fact-list", "fact-detail", "recall-detail", "feedback-detail"),
    *("incident-list", "incident-detail", "incident-undo", "incident-report"),
)

CASES = {f"GET {name}": Scoped(REVIEWERS) for name in PLAIN_PAGES} | {
    "GET api:get_provenance": Scoped(USERS),
    "GET api:list_exposure": Scoped(USERS),
    "POST api:promote_memory": Scoped(REVIEWERS, body=reason, path=about("working_id")),
    "POST api:edit_memory": Scoped(REVIEWERS, body=edit),
    "POST api:move_memory": Scoped(REVIEWERS, body=move),
    "POST api:undo_memory_change": Scoped(REVIEWERS, body=reason, path=about("promoted_id")),
    "POST api:open_incident": Scoped(REVIEWERS, body=lambda ids: {"match": by_key(ids), "reason": "leaked"}),
    "GET api:list_incidents": Scoped(REVIEWERS),
    "GET api:get_incident_report": Scoped(REVIEWERS),
    "POST api:undo_incident": Scoped(REVIEWERS, body=reason),
    "GET memory-list": Scoped(REVIEWERS, query=lambda ids: {"writer": ids["writer_id"]}),
    "POST memory-suppress": Scoped(REVIEWERS, body=lambda ids: {"reason": "checked", "kind": "stale"}),
    "POST memory-restore": Scoped(REVIEWERS, body=reason, path=about("suppressed_id")),
    "POST memory-promote": Scoped(
        REVIEWERS, body=lambda ids: {"reason": "checked", "type": "semantic"}, path=about("working_id")
    ),
    "POST memory-edit": Scoped(REVIEWERS, body=edit),
    "POST memory-move": Scoped(REVIEWERS, body=move),
    "POST memory-undo": Scoped(REVIEWERS, body=reason, path=about("promoted_id")),
    "GET episode-detail": Scoped(REVIEWERS, query=of_memory),
    "GET recall-list": Scoped(REVIEWERS, query=lambda ids: of_memory(ids) | {"incident": ids["incident_id"]}),
    "GET feedback-list": Scoped(REVIEWERS, query=lambda ids: {"memory": ids["working_id"]}),
    "GET incident-create": Scoped(REVIEWERS, query=lambda ids: {"episode": ids["episode_id"]}),
    "POST incident-create": Scoped(REVIEWERS, query=by_key, body=lambda ids: {"reason": "leaked", "kind": "other"}),
    "POST incident-undo": Scoped(REVIEWERS, body=reason),
    "GET recall-lab": Scoped(REVIEWERS, query=lambda ids: {"query": "sushi"} | by_key(ids) | of_memory(ids)),
}
