"""A simple model of one tenant, and the promises that must hold of it whatever was done."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import combinations

from django.utils import timezone

from governance.models import AuditEvent, Memory, ReviewCase
from tests.cast import Cast, ok

SCOPES = ["user:ana", "user:bo", "org"]
ONCE_TRUE, HELD = {"active", "superseded", "expired"}, {"quarantined", "pending"}
GRACE = {"forgotten": timedelta(days=7), "rejected": timedelta(days=30)}
IN_THE_PAST = "2026-01-02T12:00:00Z"


@dataclass
class Known:
    text: str
    scope: str
    status: str
    since: datetime
    earlier_status: str | None = None


class Model:
    """What has been seen of each memory through the API, and which scopes are under a hold."""

    def __init__(self, slug):
        self.cast, self.known, self.holds, self.incidents, self.decided = Cast(slug), {}, {}, [], []
        self.narrow = self.cast.key(read=["user:bo"])
        self.memories = {}

    def look(self):
        """Catch up with the tenant, and return the status that each changed memory had."""
        listed = ok(self.cast.reviewer.get("/memories", limit=200))["items"]
        self.memories, changed = {each["id"]: each for each in reversed(listed)}, {}
        assert set(self.known) <= set(self.memories), "a memory has vanished"
        for key, memory in self.memories.items():
            known = self.known.setdefault(key, Known(memory["text"], memory["scope"], memory["status"], timezone.now()))
            if memory["status"] != known.status:
                assert known.status != "erased", "an erasure was undone"
                assert memory["status"] != "erased" or known.scope not in self.holds, "erased under a hold"
                changed[key] = known.earlier_status = known.status
                known.status, known.since = memory["status"], timezone.now()
            assert memory["text"] == ("" if known.status == "erased" else known.text), "text changed in place"
            assert memory["scope"] == known.scope or known.status == "erased", "a scope changed in place"
        return changed

    def statuses(self):
        return {key: known.status for key, known in self.known.items()}

    def having(self, *statuses):
        return [memory for memory in self.memories.values() if memory["status"] in statuses]

    def check_unattended_work(self, ages, changed):
        """Only time, a merge of the same words, and the end of a grace period may change anything."""
        for key, before in changed.items():
            memory = self.memories[key]
            if memory["status"] == "erased":
                assert before == "replaced" or ages[key] >= GRACE[before]
            elif memory["status"] == "replaced":
                assert _letters(self.known[memory["superseded_by"]].text) == _letters(memory["text"])
            else:
                assert {before, memory["status"]} <= ONCE_TRUE

    def check_recall(self):
        """The database decides, and there is one gate."""
        agent, now = self.cast.agent, timezone.now()

        def recalled(caller, scopes, **fields):
            return {hit["id"] for hit in caller.recall("harbour", scopes, k=200, **fields)["items"]}

        current = {each["id"] for each in self.having("active") if _is_valid(each, now)}
        assert recalled(agent, SCOPES) == current
        assert recalled(self.narrow, ["user:bo"]) == {key for key in current if self.known[key].scope == "user:bo"}
        then = datetime.fromisoformat(IN_THE_PAST)
        assert recalled(agent, SCOPES, as_of=IN_THE_PAST) == {
            each["id"]
            for each in self.having(*ONCE_TRUE)
            if _is_valid(each, then) and (not each["facts"] or any(_is_valid(fact, then) for fact in each["facts"]))
        }
        assert {each["status"] for each in ok(agent.get("/memories", limit=200))["items"]} <= ONCE_TRUE

    def check_cases(self):
        """Nothing waits unseen: neither a held memory, nor two values of one thing."""
        cases = ReviewCase.objects.filter(tenant=self.cast.tenant)
        waiting = cases.filter(status="open", queue__in=["poison", "approval"]).values_list("memories", flat=True)
        assert {each["id"] for each in self.having(*HELD)} <= set(map(str, waiting))
        for first, second in combinations(self.having("active"), 2):
            assert first["lineage"] != second["lineage"], "two versions are in use"
            if first["scope"] == second["scope"] and _values(first) and _values(second) - _values(first):
                assert cases.filter(memories=first["id"]).filter(memories=second["id"]).exists()
        assert not cases.filter(status="open", queue="conflict", memories__status__in=["suppressed", "erased"]).exists()

    def check_record(self):
        """The audit log alone gives every memory's status, and holds no content."""
        events = AuditEvent.objects.filter(tenant=self.cast.tenant).order_by("id")
        rows, replayed = list(events.values_list("action", "target", "reason", "data")), {}
        for action, target, reason, data in rows:
            if action == "memory.written":
                replayed[target] = reason
            elif action.startswith("memory.") and "after" in data:
                assert replayed[target] == data["before"]
                replayed[target] = data["after"]
        assert replayed == self.statuses()
        assert "harbour" not in str(rows).lower() and "user:ana" not in str(rows)
        erased = Memory.objects.filter(tenant=self.cast.tenant, status="erased")
        assert not erased.exclude(embeddings=None, facts=None, mentions=None, terms=b"").exists()


def _is_valid(span, moment):
    start, end = (span[side] and datetime.fromisoformat(span[side]) for side in ("valid_from", "valid_to"))
    return start <= moment and (end is None or moment < end)


def _values(memory):
    return {fact["object"] for fact in memory["facts"] if fact["valid_to"] is None}


def _letters(text):
    return [character for character in text.lower() if character.isalnum()]
