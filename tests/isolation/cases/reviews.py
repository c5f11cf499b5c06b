from governance.review import habits
from governance.review.cases import CaseFilter
from tests.cast import ok
from tests.isolation.world import REVIEWERS, Scoped


def seed(cast, marker, ids):
    first, second = (cast.agent.write(f"The office opens at {hour} {marker}", "org") for hour in ("eight", "nine"))
    decision = {"action": "reject", "reason": f"wrong {marker}", "ids": [first["case_id"]]}
    batch = ok(cast.reviewer.post("/reviews/bulk", decision))
    ok(cast.reviewer.post(f"/reviews/{second['case_id']}/comments", {"text": f"unsure {marker}"}))
    admin = cast.person("admin")
    return {
        "open_case_id": second["case_id"],
        "decided_case_id": first["case_id"],
        "review_batch_id": batch["id"],
        "reason_id": habits.add_reason(admin, habits.NewReason(action="reject", text=f"spam {marker}")).id,
        "filter_id": habits.save_filter(admin, f"other {marker}", CaseFilter()).id,
        "assignee_id": admin.person_id,
    }


def reject(ids):
    return {"action": "reject", "reason": "wrong"}


def reason(ids):
    return {"reason": "a slip"}


def decided(ids):
    return {"case_id": ids["decided_case_id"]}


def by_memory(ids):
    return {"memory": ids["held_id"]}


CASES = {
    "GET api:list_reviews": Scoped(REVIEWERS),
    "GET api:get_review": Scoped(REVIEWERS, path=lambda ids: {"case_id": ids["open_case_id"]}),
    "POST api:decide_review": Scoped(REVIEWERS, body=reject),
    "POST api:undo_review": Scoped(REVIEWERS, body=reason, path=decided),
    "POST api:flag_memories": Scoped(
        REVIEWERS, body=lambda ids: {"kind": "doubtful", "memory_ids": [ids["memory_id"]], "reason": "old"}
    ),
    "POST api:claim_review": Scoped(REVIEWERS),
    "POST api:assign_review": Scoped(REVIEWERS, body=lambda ids: {"assignee": ids["assignee_id"]}),
    "POST api:comment_on_review": Scoped(REVIEWERS, body=lambda ids: {"text": "unsure"}),
    "POST api:decide_reviews": Scoped(REVIEWERS, body=lambda ids: reject(ids) | {"ids": [ids["case_id"]]}),
    "GET api:get_bulk_decision": Scoped(REVIEWERS),
    "POST api:undo_bulk_decision": Scoped(REVIEWERS, body=reason),
    "GET api:get_review_report": Scoped(REVIEWERS),
    "GET overview": Scoped(REVIEWERS),
    "GET review-report": Scoped(REVIEWERS),
    "GET case-list": Scoped(REVIEWERS, query=lambda ids: {"status": "any"}),
    "GET case-next": Scoped(REVIEWERS, query=by_memory),
    "GET case-detail": Scoped(REVIEWERS, query=lambda ids: {"batch": ids["review_batch_id"]}),
    "POST case-detail": Scoped(REVIEWERS, body=reject),
    "POST case-undo": Scoped(REVIEWERS, body=reason, path=decided),
    "POST case-claim": Scoped(REVIEWERS),
    "POST case-assign": Scoped(REVIEWERS, body=lambda ids: {"assignee": ids["assignee_id"]}),
    "POST case-comment": Scoped(REVIEWERS, body=lambda ids: {"comment": "unsure"}),
    "POST case-bulk": Scoped(REVIEWERS, body=lambda ids: reject(ids) | {"ids": [ids["case_id"]], "count": 1}),
    "GET batch-detail": Scoped(REVIEWERS),
    "POST batch-detail": Scoped(REVIEWERS),
    "POST filter-save": Scoped(REVIEWERS, body=lambda ids: {"name": "Web"}),
    "POST filter-remove": Scoped(REVIEWERS),
    "GET reason-list": Scoped(REVIEWERS),
    "POST reason-list": Scoped(REVIEWERS, body=lambda ids: {"action": "reject", "text": "Spam"}),
    "POST reason-remove": Scoped(REVIEWERS),
    "GET flag-memory": Scoped(REVIEWERS),
    "POST flag-memory": Scoped(REVIEWERS, body=lambda ids: {"kind": "doubtful", "reason": "old"}),
}
