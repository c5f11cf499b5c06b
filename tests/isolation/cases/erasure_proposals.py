from governance.erasure.plans import Subject
from governance.erasure.requests import request_erasure
from tests.isolation.world import ADMINS, Scoped


def seed(cast, marker, ids):
    cast.admin.write(f"To be erased by two {marker}", "user:proposed")
    proposer = cast.person("admin", "proposer")
    vars(proposer)["policy"] = proposer.policy.model_copy(update={"second_person_erases": True})
    return {"proposal_id": request_erasure(proposer, Subject(scope="user:proposed"), marker).id}


def proposal(ids):
    return {"erasure_id": ids["proposal_id"]}


CASES = {
    "POST api:confirm_erasure": Scoped(ADMINS, path=proposal),
    "POST api:decline_erasure": Scoped(ADMINS, path=proposal),
    "GET erasure-confirm": Scoped(ADMINS, path=proposal),
    "POST erasure-confirm": Scoped(ADMINS, path=proposal, body=lambda ids: {"confirmation": "erase"}),
    "POST erasure-decline": Scoped(ADMINS, path=proposal),
}
