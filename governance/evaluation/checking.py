"""Asking a fixture's question, and judging the answer. It is no agent's recall: nothing is stored or marked as used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from governance.access.principals import Principal, system
from governance.evaluation.fixtures import with_parts
from governance.language.phrases import any_phrase
from governance.models import ENDED, Expectation, Fixture, FixtureOutcome, Memory, Status, Tenant
from governance.models.paging import pages
from governance.recall.inputs import RecallRequest
from governance.recall.search import begin, confirm, propose
from governance.storage.stores import store

PASSED, FAILED, OUTDATED = FixtureOutcome.PASSED, FixtureOutcome.FAILED, FixtureOutcome.OUTDATED
ERASED = "Its text was erased, with the memory or person that it was about."
_HOLDERS_READ = 200


@dataclass(frozen=True)
class Conditions:
    """Those of today, or those that a change would bring."""

    asker: Principal
    model: str | None = None
    reworded: Callable[[str], str] = str
    withheld: Callable[[UUID], bool] = lambda memory_id: False


class Finding(NamedTuple):
    expectation: Expectation
    outcome: str
    cause: str


@dataclass(frozen=True)
class Checked:
    fixture: Fixture
    findings: list[Finding]  # none if it has been erased
    returned: dict[UUID, str]

    @property
    def outcome(self) -> str:
        outcomes = {finding.outcome for finding in self.findings} or {OUTDATED}
        return next(outcome for outcome in (FAILED, OUTDATED, PASSED) if outcome in outcomes)

    @property
    def causes(self) -> list[str]:
        causes = [finding.cause for finding in self.findings if finding.outcome != PASSED]
        return list(dict.fromkeys(causes)) if self.findings else [ERASED]

    def summary(self) -> dict[str, Any]:
        return {"fixture_id": self.fixture.id, "query": self.fixture.query, "causes": self.causes}


def today(tenant: Tenant) -> Conditions:
    return Conditions(system(tenant))


def check(fixture: Fixture, conditions: Conditions) -> Checked:
    if not fixture.query:
        return Checked(fixture, [], {})
    scopes = [scope.name for scope in fixture.scopes.all()]
    request = RecallRequest.model_construct(query=fixture.query, scopes=scopes, k=fixture.k)
    search = begin(conditions.asker, request, model=conditions.model)
    hits = [hit for hit in confirm(search, propose(search)) if not conditions.withheld(hit["id"])]
    returned = {hit["id"]: conditions.reworded(hit["text"]) for hit in hits}
    findings = [Finding(each, *_judge(fixture, each, returned, conditions)) for each in fixture.expectations.all()]
    return Checked(fixture, findings, returned)


def would_start_failing(changed: Conditions) -> Iterator[Checked]:
    tenant = changed.asker.tenant
    for page in pages(with_parts(Fixture.objects.filter(tenant=tenant)), 100):
        for fixture in page:
            after = check(fixture, changed)
            if after.outcome == FAILED and check(fixture, today(tenant)).outcome != FAILED:
                yield after


def current_form(memory_id: UUID) -> Memory:
    """What has taken its place through edits, merges and moves."""
    memory, seen = Memory.objects.get(id=memory_id), set()
    while memory.status == Status.REPLACED and memory.superseded_by_id and memory.id not in seen:
        seen.add(memory.id)
        memory = Memory.objects.filter(id=memory.superseded_by_id).first() or memory
    return memory


def holders(fixture: Fixture, text: str) -> list[Memory]:
    """The newest memories of its scopes that have this text, in any state."""
    memories = Memory.objects.filter(tenant_id=fixture.tenant_id, scope__in=list(fixture.scopes.all()))
    phrase = any_phrase([text])
    likely = store().containing(memories, text).order_by("-id")[:_HOLDERS_READ]
    return [memory for memory in likely if phrase.search(memory.text)]


def _judge(
    fixture: Fixture, expectation: Expectation, returned: dict[UUID, str], conditions: Conditions
) -> tuple[str, str]:
    if expectation.memory_id:
        meant = [current_form(expectation.memory_id)]
        matches = [memory_id == meant[0].id for memory_id in returned]
    elif expectation.text:
        meant, phrase = [], any_phrase([conditions.reworded(expectation.text)])
        matches = [bool(phrase.search(text)) for text in returned.values()]
    else:
        return OUTDATED, ERASED
    if any(matches):
        place = matches.index(True) + 1
        if expectation.wanted:
            return PASSED, f"It came back in place {place}."
        return FAILED, f"What must not come back did, in place {place}."
    if not expectation.wanted:
        return PASSED, "It did not come back."
    if meant := meant or holders(fixture, expectation.text):
        # One that could have come back speaks for them all, and otherwise the newest.
        return _absence(fixture, max(meant, key=lambda memory: memory.status == Status.ACTIVE), conditions)
    return FAILED, "No memory in its scopes has the expected text."


def _absence(fixture: Fixture, memory: Memory, conditions: Conditions) -> tuple[str, str]:
    """Time and later truths outdate a fixture. Whatever else takes its memory away fails it."""
    if memory.scope_id not in {scope.id for scope in fixture.scopes.all()}:
        return OUTDATED, "The expected memory was moved to another scope."
    ended = memory.valid_to and memory.valid_to <= timezone.now()
    if memory.status in ENDED or (ended and memory.status == Status.ACTIVE):
        how = "was superseded" if memory.status == Status.SUPERSEDED else "expired"
        return OUTDATED, f"The expected memory {how}{f' on {memory.valid_to:%Y-%m-%d}' if memory.valid_to else ''}."
    if memory.status == Status.ERASED:
        return OUTDATED, "The expected memory was erased."
    if memory.status == Status.REPLACED:
        return FAILED, "What was expected is only in a memory that has been replaced."
    if memory.status != Status.ACTIVE:
        return FAILED, f"The expected memory is {memory.status}."
    if conditions.withheld(memory.id):
        return FAILED, "The expected memory would be quarantined."
    return FAILED, f"The expected memory is active, but it is not in the top {fixture.k}."
