"""Random runs of writes, decisions, merges, incidents, erasures and time, with the promises checked after each step."""

from datetime import timedelta
from uuid import UUID

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from governance.access.scopes import lock_scopes
from governance.audit.verify_live import verify_tenant
from governance.errors import Refusal
from governance.evolution.merging import merge
from governance.lifecycle import states
from governance.models import HELD, AuditEvent, Memory, ReviewCase, Scope, Transition
from tests.cast import CARD, Cast, ok
from tests.stored import tables_with

SCOPES = ["user:ana", "org"]
TEXTS = [
    "The harbour opens at six",
    "The harbour is in Leith",
    f"The harbour fee goes on card {CARD}",
    "Harbour\u202eab",
]


class Promises(RuleBasedStateMachine):
    """The model is each memory's text and tenant as first stored, and which have been erased."""

    memories = Bundle("memories")
    incidents = Bundle("incidents")

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.casts = [Cast("one"), Cast("two")]
        self.first_stored, self.erased = {}, set()

    def teardown(self):
        for cast in self.casts:
            verify_tenant(cast.tenant.id)
        transaction.savepoint_rollback(self.savepoint)

    def call(self, caller, method, path, body=None):
        response = caller.request(method, path, body)
        assert response.status_code < 500
        return response.json() if response.status_code < 300 else None

    @rule(
        target=memories,
        tenant=st.sampled_from([0, 0, 0, 1]),
        scope=st.sampled_from([SCOPES[0], *SCOPES]),
        text=st.sampled_from(TEXTS),
        source=st.sampled_from(["user", "web"]),
        kind=st.sampled_from(["semantic", "working"]),
        day=st.none() | st.integers(1, 3),
    )
    def write(self, tenant, scope, text, source, kind, day):
        fact = {"subject": "harbour", "predicate": "state", "object": text[:20], "single_valued": True}
        dated = {"facts": [fact], "observed_at": f"2026-01-0{day}T00:00:00Z"} if day else {}
        cast = self.casts[tenant]
        return cast, cast.agent.write(text, scope, source=source, type=kind, **dated)

    @rule(memory=memories, text=st.sampled_from(TEXTS), source=st.sampled_from(["user", "web"]))
    def edit(self, memory, text, source):
        cast, old = memory
        self.call(
            cast.agent,
            "POST",
            "/memories",
            {"text": text, "scope": old["scope"], "source": source, "replaces": old["id"]},
        )

    @rule(memory=memories, action=st.sampled_from(["suppress", "restore", "forget"]))
    def act(self, memory, action):
        cast, target = memory
        self.call(cast.reviewer, "POST", f"/memories/{target['id']}/{action}", {"reason": "stale"})

    @rule(choice=st.integers(0, 20), undo=st.booleans())
    def decide(self, choice, undo):
        reviewer = self.casts[0].reviewer
        if cases := ok(reviewer.get("/reviews", status="open"))["items"]:
            case = cases[choice % len(cases)]
            actions = {"conflict": ["keep_newer", "keep_older", "keep_both", "merge"], "feedback": ["suppress", "keep"]}
            offered = actions.get(case["queue"], ["approve", "reject"])
            body = {"action": offered[choice % len(offered)], "reason": "checked"}
            before = self.statuses()
            if self.call(reviewer, "POST", f"/reviews/{case['id']}/decision", body) and undo:
                ok(reviewer.post(f"/reviews/{case['id']}/undo", {"reason": "mistake"}))
                assert {key: status for key, status in self.statuses().items() if key in before} == before

    @rule(first=memories, second=memories)
    def merge_two(self, first, second):
        parents = Memory.objects.filter(
            tenant=first[0].tenant, id__in=[first[1]["id"], second[1]["id"]], status="active"
        )
        try:
            merge(first[0].operator, list(parents), states.Why("merge"))
        except Refusal as refusal:
            assert refusal.status < 500

    @rule(target=incidents, source=st.sampled_from(["user", "web"]))
    def open_incident(self, source):
        body = {"match": {"source": source}, "reason": "stale"}
        opened = self.call(self.casts[0].reviewer, "POST", "/incidents", body)
        assert not Memory.objects.filter(tenant=self.casts[0].tenant, source=source, status="active").exists()
        return opened

    @rule(incident=incidents)
    def undo_incident(self, incident):
        if incident and incident["id"]:
            self.call(self.casts[0].reviewer, "POST", f"/incidents/{incident['id']}/undo", {"reason": "mistake"})

    @rule(memory=memories)
    def erase(self, memory):
        cast, target = memory
        ok(cast.admin.delete(f"/memories/{target['id']}"))
        self.erased.add(UUID(target["id"]))

    @rule()
    def let_two_days_pass(self):
        lock_scopes(Scope.objects.all())
        for memory in Memory.objects.filter(type="working").exclude(expires_at=None).select_related("scope"):
            end = max(memory.valid_from, memory.expires_at - timedelta(days=2))
            Memory.objects.filter(id=memory.id).update(expires_at=end, valid_to=end, revision=memory.scope.revision)
        for cast in self.casts:
            states.expire(cast.operator, Memory.objects.filter(tenant=cast.tenant))

    def statuses(self):
        return dict(Memory.objects.values_list("id", "status"))

    @invariant()
    def recall_returns_exactly_what_is_active(self):
        for cast in self.casts:
            active = Memory.objects.filter(tenant=cast.tenant, status="active").values_list("id", flat=True)
            assert {UUID(hit["id"]) for hit in cast.agent.recall("harbour", SCOPES, k=200)["items"]} == set(active)

    @invariant()
    def text_never_changes_but_by_erasure(self):
        for memory in Memory.objects.all():
            if memory.status == "erased":
                self.erased.add(memory.id)
            stored = self.first_stored.setdefault(memory.id, (memory.tenant_id, memory.text))
            assert (memory.tenant_id, memory.text) == ((stored[0], "") if memory.id in self.erased else stored)

    @invariant()
    def every_held_memory_has_an_open_case(self):
        held = Memory.objects.filter(status__in=HELD)
        assert not held.exclude(cases__in=ReviewCase.objects.filter(status="open")).exists()
        assert not Memory.objects.exclude(live_identity=None).exclude(live_identity=F("identity")).exists()

    @invariant()
    def every_change_is_on_record(self):
        events = list(AuditEvent.objects.filter(action__startswith="memory.").values_list("action", "target", "data"))
        assert {target for action, target, _ in events if action == "memory.written"} == set(map(str, self.statuses()))
        steps = Transition.objects.exclude(code="created").values_list("id", flat=True)
        assert {data["transition"] for _, _, data in events if "transition" in data} == set(map(str, steps))

    @rule()
    def no_raw_value_is_stored(self):
        assert tables_with(CARD) == []


@pytest.mark.django_db
def test_the_promises_hold_after_every_step():
    quick = settings(max_examples=8, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Promises, settings=quick)
