"""Random runs of all that agents, reviewers, admins and time can do, with the promises checked after each step.

For a longer search: PROMISES_RUNS=100 PROMISES_SEED=1 pytest tests/test_promises.py
"""

import os
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from governance.audit.verify_live import verify_tenant
from governance.lifecycle.worker import drain
from governance.models import Job
from governance.review.actions import ACTIONS_OF
from tests.cast import CARD, ok
from tests.promises import GRACE, HELD, ONCE_TRUE, SCOPES, Model
from tests.stored import tables_with

TEXTS = [
    "The harbour opens at six",
    "The harbour opens at six.",
    "The harbour opens at nine",
    f"The harbour fee goes on card {CARD}",
    "Harbour\u202eab",  # the screen holds it
]
REASON = {"reason": f"Checked the harbour with the holder of {CARD}"}
REVERSIBLE = {"suppressed", "rejected", "forgotten"}

choices = st.integers(0, 63)
scopes = st.sampled_from([SCOPES[0], SCOPES[0], *SCOPES])
sources = st.sampled_from(["user", "assistant", "web"])
writes = st.fixed_dictionaries(
    {
        "text": st.sampled_from(TEXTS),
        "source": sources,
        "type": st.sampled_from(["semantic", "semantic", "working"]),
        "day": st.none() | st.integers(1, 4),
    }
)


def pick(options, choice):
    return options[choice % len(options)] if options else None


def body(write, scope):
    """With a day, it also states a fact that has one value at a time."""
    fields = {name: value for name, value in write.items() if name != "day"} | {"scope": scope}
    fact = {"subject": "harbour", "predicate": "news", "object": write["text"][:24], "single_valued": True}
    return fields | ({"facts": [fact], "observed_at": f"2026-01-0{write['day']}T00:00:00Z"} if write["day"] else {})


def fill_every_queue(cast):
    """And leave an edit to withdraw, and two spellings for the worker to merge."""

    def write(text, source="user", day=None, scope=SCOPES[0], **fields):
        return cast.agent.write(**body({"text": text, "source": source, "day": day}, scope), **fields)["id"]

    write(TEXTS[-1])
    write(TEXTS[0], scope="org")
    six, _ = write(TEXTS[0], day=1), write(TEXTS[2], "web", day=2)
    edit = write("The harbour is in Leith", "assistant", replaces=write("The harbour is in Oban"))
    for kind, ids in {"duplicate": [six, edit], "doubtful": [edit]}.items():
        ok(cast.reviewer.post("/reviews", REASON | {"kind": kind, "memory_ids": ids}))
    for text in TEXTS[:2]:
        write(text, scope=SCOPES[1])


class Promises(RuleBasedStateMachine):
    """Steps act on `self.ours`. The tenants change places now and then."""

    def __init__(self):
        super().__init__()
        self.savepoint, self.travel = transaction.savepoint(), time_machine.travel(timezone.now())
        self.clock = self.travel.start()
        self.ours, self.theirs = Model("one"), Model("two")

    def teardown(self):
        try:
            assert tables_with(CARD) == []
            for model in (self.ours, self.theirs):
                verify_tenant(model.cast.tenant.id)
        finally:
            self.travel.stop()
            transaction.savepoint_rollback(self.savepoint)

    def call(self, role, path, sent=REASON, method="POST"):
        """The answer, or None for a refusal, which must have changed nothing."""
        before, response = self.ours.statuses(), getattr(self.ours.cast, role).request(method, path, sent)
        self.ours.look()
        if response.status_code < 300:
            return response.json()
        assert response.status_code in (403, 404, 409, 422), response.content
        assert self.ours.statuses() == before
        return None

    def memory(self, choice, *statuses):
        return pick(self.ours.having(*statuses) if statuses else list(self.ours.memories.values()), choice)

    @initialize(first=st.lists(st.tuples(writes, scopes), min_size=2, max_size=2))
    def give_both_tenants_the_same(self, first):
        for model in (self.ours, self.theirs):
            fill_every_queue(model.cast)
            ok(model.cast.agent.post("/memories/batch", {"items": [body(*each) for each in first]}))
            model.look()

    @rule()
    def change_places(self):
        self.ours, self.theirs = self.theirs, self.ours

    @rule(write=writes, scope=scopes)
    def write(self, write, scope):
        known = set(self.ours.known)
        written = self.call("agent", "/memories", body(write, scope))
        assert written["status"] == self.ours.known[written["id"]].status
        assert written["id"] in known or scope != "org" or written["status"] in HELD

    @precondition(lambda self: self.ours.having("active"))
    @rule(choice=choices, write=writes)
    def edit(self, choice, write):
        old = self.memory(choice, "active")
        new = self.call("agent", "/memories", body(write, old["scope"]) | {"replaces": old["id"]})
        assert new["status"] in ONCE_TRUE or self.ours.known[old["id"]].status == "active"

    @rule(choice=choices, kind=st.sampled_from(["stale", "harmful"]))
    def suppress(self, choice, kind):
        memory = self.memory(choice)
        answer = self.call("reviewer", f"/memories/{memory['id']}/suppress", REASON | {"kind": kind})
        assert (answer and answer["status"]) == ("suppressed" if memory["status"] in ONCE_TRUE | HELD else None)

    @rule(choice=choices)
    def forget(self, choice):
        memory = self.memory(choice)
        answer = self.call("agent", f"/memories/{memory['id']}/forget", None)
        assert (answer and answer["status"]) == ("forgotten" if memory["status"] in ("active", "forgotten") else None)

    @precondition(lambda self: self.ours.having(*REVERSIBLE))
    @rule(choice=choices)
    def restore(self, choice):
        memory = self.memory(choice, *REVERSIBLE)
        earlier = self.ours.known[memory["id"]].earlier_status
        status = self.call("reviewer", f"/memories/{memory['id']}/restore")["status"]
        assert status in (ONCE_TRUE | {"replaced"} if earlier in ONCE_TRUE else {earlier})

    @rule(choice=choices, outcome=st.sampled_from(["helpful", "stale", "harmful"]))
    def give_feedback(self, choice, outcome):
        recall = self.ours.cast.agent.recall("harbour", SCOPES)
        if hit := pick(recall["items"], choice):
            report = {"recall_id": recall["recall_id"], "memory_id": hit["id"], "outcome": outcome}
            assert self.call("agent", "/feedback", report)

    @precondition(lambda self: len(self.ours.having("active")) > 1)
    @rule(first=choices, second=choices, kind=st.sampled_from(["conflict", "duplicate"]), action=choices)
    def flag_and_decide(self, first, second, kind, action):
        active = self.ours.having("active")
        pair = [active.pop(choice % len(active))["id"] for choice in (first, second)]
        if case := self.call("reviewer", "/reviews", REASON | {"kind": kind, "memory_ids": pair}):
            self._decide(case, action, undo=False)

    @rule(choice=choices, action=choices, undo=st.booleans())
    def decide(self, choice, action, undo):
        if case := pick(ok(self.ours.cast.reviewer.get("/reviews", status="open"))["items"], choice):
            self._decide(case, action, undo)

    @rule(queue=st.sampled_from(list(ACTIONS_OF)))
    def try_and_undo_every_action(self, queue):
        for action in range(len(ACTIONS_OF[queue])):
            for case in ok(self.ours.cast.reviewer.get("/reviews", status="open", queue=queue))["items"][:1]:
                self._decide(case, action, undo=True)

    def _decide(self, case, choice, undo):
        before, action = self.ours.statuses(), pick(ACTIONS_OF[case["queue"]], choice)
        options = {"scope": "user:bo"} if action == "rescope" else {}
        if self.call("reviewer", f"/reviews/{case['id']}/decision", REASON | {"action": action, **options}):
            assert all(before[key] == "erased" for key, now in self.ours.statuses().items() if now == "erased")
            self.ours.decided.append(case["id"])
            if undo:
                self.the_promises_hold()
                assert self.call("reviewer", f"/reviews/{case['id']}/undo")
                self._is_as_it_was(before)

    def _is_as_it_was(self, before):
        """What the step made stays, out of use. A memory whose time had run out may have been marked since."""
        for key, status in self.ours.statuses().items():
            assert status == before.get(key, "replaced") or (before.get(key), status) == ("active", "expired")

    @precondition(lambda self: self.ours.decided)
    @rule(choice=choices)
    def undo_an_earlier_decision(self, choice):
        case_id = pick(self.ours.decided, choice)
        self.call("reviewer", f"/reviews/{case_id}/undo")

    @rule(source=sources, undo=st.booleans())
    def open_incident(self, source, undo):
        before = self.ours.statuses()
        matching = {each["id"] for each in self.ours.having(*ONCE_TRUE, *HELD) if each["source"] == source}
        incident = self.call("reviewer", "/incidents", REASON | {"match": {"source": source}})
        assert matching <= set(incident["memory_ids"])
        assert {self.ours.known[key].status for key in incident["memory_ids"]} <= {"suppressed"}
        self.ours.incidents.append(incident["id"])
        if undo:
            assert self.call("reviewer", f"/incidents/{incident['id']}/undo")
            self._is_as_it_was(before)

    @precondition(lambda self: self.ours.incidents)
    @rule(choice=choices)
    def undo_an_earlier_incident(self, choice):
        incident_id = pick(self.ours.incidents, choice)
        self.call("reviewer", f"/incidents/{incident_id}/undo")

    @rule(scope=scopes)
    def place_or_release_a_hold(self, scope):
        if scope in self.ours.holds:
            assert self.call("admin", f"/holds/{self.ours.holds.pop(scope)}", None, "DELETE")
        else:
            self.ours.holds[scope] = self.call("admin", "/holds", REASON | {"scope": scope})["id"]

    @rule(choice=choices)
    def erase(self, choice):
        memory = self.memory(choice)
        path = f"/memories/{memory['id']}"
        assert self.theirs.cast.admin.delete(path).status_code == 404
        assert self.ours.cast.agent.delete(path).status_code == 403
        if self.call("admin", path, None, "DELETE"):
            versions = [each for each in self.ours.memories.values() if each["lineage"] == memory["lineage"]]
            assert {each["status"] for each in versions} == {"erased"}
        else:
            assert self.ours.holds

    @precondition(lambda self: len(self.ours.known) > 13)  # or runs would have little left to work on
    @rule(scope=st.sampled_from(SCOPES))
    def erase_a_scope(self, scope):
        if self.call("admin", "/erasures", REASON | {"scope": scope}):
            assert {each.status for each in self.ours.known.values() if each.scope == scope} <= {"erased"}
        else:
            assert self.ours.holds

    @rule(days=st.sampled_from([0, 2, 8, 31]), with_worker=st.sampled_from([True, True, False]))
    def let_time_pass(self, days, with_worker):
        self.clock.shift(timedelta(days=days))
        if not with_worker:
            return
        drain()
        assert list(Job.objects.exclude(state="done").values_list("kind", "error")) == []
        for model in (self.ours, self.theirs):
            ages = {key: timezone.now() - known.since for key, known in model.known.items()}
            model.check_unattended_work(ages, model.look())
            for memory in model.having("forgotten") if days > GRACE["forgotten"].days else ():
                assert memory["scope"] in model.holds

    @invariant()
    def the_promises_hold(self):
        assert self.theirs.look() == self.ours.look() == {}
        self.ours.check_recall()
        self.ours.check_cases()
        self.ours.check_record()


@pytest.mark.django_db
def test_the_promises_hold_after_every_step():
    runs = int(os.environ.get("PROMISES_RUNS", "3"))
    unshrunk = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}
    machine = seed(int(os.environ.get("PROMISES_SEED", "0")))(Promises)
    run_state_machine_as_test(machine, settings=settings(max_examples=runs, stateful_step_count=25, **unshrunk))
