"""A dry run: what a policy would have done to recent writes, and would do to the fixtures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.access import gate
from governance.access.policy import Policy, redact_alike
from governance.access.principals import Principal
from governance.access.redacting import redactor_under
from governance.evaluation.checking import Checked
from governance.evaluation.fixtures import record_fixture_view
from governance.formation import admission
from governance.inference.embedder import default_encoder
from governance.models import HELD, Memory, Status
from governance.policies.reredaction import has_more_to_redact
from governance.policies.versions import Difference, check, differences, failing_fixtures
from governance.recall.browse import record_view

PERIOD = timedelta(days=7)
SAMPLE = 300


@dataclass(frozen=True)
class Effect:
    memory: Memory
    text: str  # as the new policy would have stored it
    before: str  # the status that each policy gives such a write
    after: str


@dataclass(frozen=True)
class Rehearsal:
    differences: list[Difference]
    writes: int
    sampled: int
    effects: list[Effect]  # only where something differs
    cases_a_day_before: float
    cases_a_day_after: float
    failing_fixtures: list[Checked]
    stored_to_redact: int  # memories of any age that the rescan would change for good; estimated from a sample

    def summary(self) -> dict[str, Any]:
        effects = [
            {"memory_id": each.memory.id, "text": each.text, "before": each.before, "after": each.after}
            for each in self.effects
        ]
        return vars(self) | {
            "differences": [each._asdict() for each in self.differences],
            "effects": effects,
            "failing_fixtures": [each.summary() for each in self.failing_fixtures],
        }


def rehearse(principal: Principal, policy: Policy) -> Rehearsal:
    """Stored text is already redacted, so it can show what more would be removed, but not what would have stayed."""
    check(principal, policy)
    now = timezone.now()
    recent = gate.memories(principal).filter(created_at__gte=now - PERIOD).exclude(status=Status.ERASED)
    sample = list(recent.select_related("scope", "episode").prefetch_related("facts").order_by("-id")[:SAMPLE])
    effects = list(_effects(principal, policy, sample))
    changed = [each for each in effects if each.before != each.after or each.text != each.memory.text]
    record_view(principal, [each.memory.id for each in changed])
    failing = failing_fixtures(principal, policy)
    record_fixture_view(principal, [each.fixture.id for each in failing])

    writes = recent.count()
    days = max(min(now - principal.tenant.created_at, PERIOD) / timedelta(days=1), 1)
    scale = writes / days / (len(sample) or 1)
    before = sum(each.before in HELD for each in effects) * scale
    after = sum(each.after in HELD for each in effects) * scale
    return Rehearsal(
        differences=differences(principal.policy, policy),
        writes=writes,
        sampled=len(sample),
        effects=changed,
        cases_a_day_before=round(before, 1),
        cases_a_day_after=round(after, 1),
        failing_fixtures=failing,
        stored_to_redact=_stored_to_redact(principal, policy),
    )


def _stored_to_redact(principal: Principal, policy: Policy) -> int:
    if redact_alike(policy, principal.policy):
        return 0
    stored = gate.memories(principal).exclude(status=Status.ERASED)
    drawn = list(stored.order_by("?").values_list("id", flat=True)[:SAMPLE])
    redactor = redactor_under(policy, principal.tenant_id)
    hit = sum(has_more_to_redact(redactor, each) for each in stored.filter(id__in=drawn).prefetch_related("facts"))
    return round(stored.count() * hit / len(drawn)) if hit else 0


def _effects(principal: Principal, policy: Policy, memories: Sequence[Memory]) -> Iterator[Effect]:
    redactor = redactor_under(policy, principal.tenant_id)
    texts = [redactor.text(memory.text).text for memory in memories]
    for memory, encoded in zip(memories, default_encoder().encode_all(texts), strict=True):
        fields = admission.fields_of_stored(memory)
        before, after = (
            admission.judge(principal, memory, memory.scope.name, encoded, fields, each)[0]
            for each in (principal.policy, policy)
        )
        yield Effect(memory, encoded.text, before, after)
