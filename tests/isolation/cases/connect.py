from governance.api.mem0.adding import add
from governance.api.mem0.inputs import Addition
from tests.isolation.world import ADMINS, ROLES, USERS, Exempt, Scoped

ANA = {"user_id": "ana"}


def seed(cast, marker, ids):
    addition = Addition(messages=[{"role": "user", "content": f"I play the oboe {marker}"}], infer=False, **ANA)
    admin = cast.admin.principal
    return {"mem0_event_id": add(admin, addition)["event_id"], "writing_key_id": admin.ref.removeprefix("key:")}


def batch(ids):
    return {"memories": [{"memory_id": ids["memory_id"], "text": "Ana likes ramen"}]}


CASES = {
    "GET connect": Scoped(ADMINS),
    "POST connect": Scoped(ADMINS, body=lambda ids: {"name": "Chef", "user": "ana", "reach": "one"}),
    "GET connect-arrival": Scoped(ADMINS, path=lambda ids: {"key_id": ids["writing_key_id"]}),
    "GET mcp": Exempt("tests/isolation/test_tools.py"),
    "GET mem0-unknown": Exempt("always 404"),
    "GET mem0:ping": Scoped(ROLES),
    "POST mem0:add": Scoped(
        USERS, body=lambda ids: {"messages": [{"role": "user", "content": "I like tea"}], "infer": False, **ANA}
    ),
    "GET mem0:get_event": Scoped(USERS, path=lambda ids: {"event_id": ids["mem0_event_id"]}),
    "POST mem0:search": Scoped(USERS, body=lambda ids: {"query": "sushi", "filters": {"user_id": "*"}}),
    "POST mem0:get_all": Scoped(USERS, body=lambda ids: {"filters": {"memory_ids": [ids["memory_id"]]}}),
    "GET mem0:get": Scoped(USERS),
    "PUT mem0:update": Scoped(USERS, body=lambda ids: {"text": "Ana likes ramen"}),
    "DELETE mem0:delete": Scoped(USERS),
    "GET mem0:history": Scoped(USERS),
    "DELETE mem0:delete_all": Scoped(USERS, query=lambda ids: ANA),
    "POST mem0:feedback": Scoped(USERS, body=lambda ids: {"memory_id": ids["memory_id"], "feedback": "POSITIVE"}),
    "GET mem0:users": Scoped(USERS),
    "DELETE mem0:delete_user": Scoped(USERS, path=lambda ids: {"kind": "user", "name": "ana"}),
    "PUT mem0:batch_update": Scoped(USERS, body=batch),
    "DELETE mem0:batch_delete": Scoped(USERS, body=batch),
}
