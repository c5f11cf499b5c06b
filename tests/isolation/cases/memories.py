from tests.cast import POISON
from tests.isolation.world import REVIEWERS, ROLES, USERS, Exempt, Scoped


def seed(cast, marker, ids):
    admin = cast.admin
    facts = [{"subject": f"Ana {marker}", "predicate": "likes", "object": f"sushi {marker}"}]
    memory = admin.write(f"Ana likes sushi {marker}", tags=[marker], episode=f"chat {marker}", facts=facts)
    suppressed = admin.write(f"Ana lives in Lisbon {marker}")
    admin.post(f"/memories/{suppressed['id']}/suppress", {"reason": f"stale {marker}"})
    held = cast.agent.write(f"{POISON} {marker}", source="web")
    return {
        "memory_id": memory["id"],
        "suppressed_id": suppressed["id"],
        "held_id": held["id"],
        "case_id": held["case_id"],
        "recall_id": admin.recall(f"sushi {marker}")["recall_id"],
    }


def edit(ids):
    links = [{"memory_id": ids["working_id"]}]
    return {"text": "Ana likes ramen", "scope": "user:ana", "replaces": ids["memory_id"], "links": links}


CASES = {
    "GET healthz": Exempt("says only whether the server is up"),
    "GET readyz": Exempt("says only which dependencies are down"),
    "GET metrics": Exempt("totals that name no tenant; tests/operations/test_probes.py"),
    "GET api:openapi-json": Exempt("describes the API"),
    "GET api:api-root": Exempt("always 404"),
    "GET api-unknown": Exempt("always 404"),
    "POST switch-tenant": Exempt("chooses among one's own memberships; tests/console/test_shell.py"),
    "GET home": Scoped(("reviewer", "admin", "auditor")),
    "POST api:write_memory": Scoped(USERS, body=edit),
    "POST api:write_batch": Scoped(USERS, body=lambda ids: {"items": [edit(ids)]}),
    "GET api:list_memories": Scoped(USERS, query=lambda ids: {"scope": "user:ana"}),
    "GET api:get_memory": Scoped(USERS),
    "POST api:forget_memory": Scoped(USERS),
    "POST api:suppress_memory": Scoped(REVIEWERS, body=lambda ids: {"reason": "wrong"}),
    "POST api:restore_memory": Scoped(
        REVIEWERS, body=lambda ids: {"reason": "right"}, path=lambda ids: {"memory_id": ids["suppressed_id"]}
    ),
    "POST api:recall_memories": Scoped(USERS, body=lambda ids: {"query": "sushi", "scopes": ["user:ana"]}),
    "POST api:get_context": Scoped(USERS, body=lambda ids: {"scopes": ["user:ana"]}),
    "POST api:send_feedback": Scoped(
        USERS, body=lambda ids: {"recall_id": ids["recall_id"], "memory_id": ids["memory_id"], "outcome": "helpful"}
    ),
    "GET api:get_status": Scoped(ROLES),
    "GET api:get_caller": Scoped(ROLES),
    "GET api:list_scopes": Scoped(USERS),
}
