"""Making, showing and deleting fixtures."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from pydantic import Field, model_validator

from governance import limits
from governance.access import gate
from governance.access.grants import ScopeName
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.errors import Conflict, Invalid, TooLarge
from governance.inputs import Input, Reason
from governance.models import ERASED_SCOPE, Expectation, Fixture, FixtureScope, Memory, Scope, Status
from governance.models.paging import slices
from governance.models.prepared import insert
from governance.recall.answers import readable_scopes
from governance.review.writers import as_uuid

MOST_FIXTURES = 1_000  # a policy change waits for them all
_MOST_EXPECTATIONS = 20

Targets = Annotated[list[Reason], Field(max_length=_MOST_EXPECTATIONS)]


class NewFixture(Input):
    query: Reason
    scopes: Annotated[list[ScopeName], Field(min_length=1, max_length=limits.LIST_ITEMS)]
    expect: Targets = Field(default=[], description="Each must come back: a memory's id, or a piece of text.")
    forbid: Targets = Field(default=[], description="None may come back.")
    k: int = Field(default=10, ge=1, le=limits.K)

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if not self.expect and not self.forbid:
            raise ValueError("say what must come back (expect), or what must not (forbid)")
        if set(self.expect) & set(self.forbid):
            raise ValueError("the same thing is under both expect and forbid")
        return self


@dataclass(frozen=True)
class Unsaved:
    fixture: Fixture
    scopes: list[Scope]
    expectations: list[Expectation]


def with_parts(rows: QuerySet[Fixture]) -> QuerySet[Fixture]:
    return rows.prefetch_related("scopes", Prefetch("expectations", Expectation.objects.order_by("id")))


def visible_fixtures(principal: Principal) -> QuerySet[Fixture]:
    """Those whose every scope the principal may read."""
    rows = gate.tenant_rows(principal, Fixture, Can.REVIEW)
    if principal.read.everything:
        return rows
    return rows.exclude(Exists(FixtureScope.objects.filter(fixture=OuterRef("id")).exclude(principal.read.condition())))


def get_fixture(principal: Principal, fixture_id: UUID) -> Fixture:
    return gate.one(with_parts(visible_fixtures(principal)), fixture_id)


def draft_fixture(principal: Principal, new: NewFixture) -> Unsaved:
    principal.require(Can.REVIEW)
    scopes = readable_scopes(principal, new.scopes)
    if unknown := set(new.scopes) - {scope.name for scope in scopes}:
        raise Invalid(f"scopes: nothing has been written to {min(unknown)}")
    for scope in scopes:
        principal.require_write(scope.name)  # a fixture can block a change of policy or model
    query = redact(principal.tenant, new.query.strip())
    fixture = Fixture(tenant=principal.tenant, query=query, k=new.k, author=principal.ref)
    memories = gate.memories(principal).filter(scope__in=scopes).exclude(status=Status.ERASED)
    expectations = []
    for field, targets in (("expect", new.expect), ("forbid", new.forbid)):
        for target in dict.fromkeys(each.strip() for each in targets):
            memory_id = as_uuid(target)
            if memory_id and not memories.filter(id=memory_id).exists():
                raise Invalid(f"{field}: there is no memory with the id {memory_id} in these scopes")
            parts = {"memory_id": memory_id, "text": "" if memory_id else redact(principal.tenant, target)}
            expectations.append(
                Expectation(tenant=principal.tenant, fixture=fixture, wanted=field == "expect", **parts)
            )
    return Unsaved(fixture, scopes, expectations)


@transaction.atomic
def save_fixtures(principal: Principal, drafts: Sequence[Unsaved]) -> list[Fixture]:
    """All or nothing. For a draft that repeats a fixture, that fixture is returned."""
    lock_scopes(scope for draft in drafts for scope in draft.scopes)
    _refuse_erased(drafts)
    stored = with_parts(Fixture.objects.filter(tenant=principal.tenant))
    known = {_identity(Unsaved(each, list(each.scopes.all()), list(each.expectations.all()))): each for each in stored}
    saved = [known.setdefault(_identity(draft), draft.fixture) for draft in drafts]
    new = [draft for draft, fixture in zip(drafts, saved, strict=True) if fixture is draft.fixture]
    if len(stored) + len(new) > MOST_FIXTURES:
        raise TooLarge(f"A tenant can have at most {MOST_FIXTURES:,} fixtures. Delete some first.")
    if new:
        insert([draft.fixture for draft in new])
        insert([FixtureScope(fixture=draft.fixture, scope=scope) for draft in new for scope in draft.scopes])
        insert([each for draft in new for each in draft.expectations])
        record(principal, "fixtures.created", principal.tenant_id, fixtures=[draft.fixture.id for draft in new])
    return saved


def _identity(draft: Unsaved) -> Hashable:
    expectations = frozenset((each.wanted, each.memory_id, each.text) for each in draft.expectations)
    return draft.fixture.query, draft.fixture.k, frozenset(draft.scopes), expectations


def _refuse_erased(drafts: Sequence[Unsaved]) -> None:
    """An erasure that ran since the drafts were made has not seen them."""
    memory_ids = [each.memory_id for draft in drafts for each in draft.expectations if each.memory_id]
    scope_ids = list({scope.id for draft in drafts for scope in draft.scopes})
    erased = [
        *(Memory.objects.filter(id__in=ids, status=Status.ERASED) for ids in slices(memory_ids, 500)),
        *(Scope.objects.filter(id__in=ids, kind=ERASED_SCOPE) for ids in slices(scope_ids, 500)),
    ]
    if any(rows.exists() for rows in erased):
        raise Conflict("A memory or scope that is named here has just been erased.")


@transaction.atomic
def delete_fixture(principal: Principal, fixture_id: UUID) -> None:
    fixture = get_fixture(principal, fixture_id)
    for scope in fixture.scopes.all():
        principal.require_write(scope.name)
    record(principal, "fixture.deleted", fixture.id)
    fixture.delete()


def record_fixture_view(principal: Principal, fixture_ids: Sequence[UUID]) -> None:
    """A fixture's text is likely to quote a memory."""
    if fixture_ids:
        record(principal, "fixtures.viewed", principal.tenant_id, fixtures=list(fixture_ids))


def describe_fixture(fixture: Fixture) -> dict[str, Any]:
    def targets(*, wanted: bool) -> list[str]:
        return [str(each.memory_id or each.text) for each in fixture.expectations.all() if each.wanted == wanted]

    fields = {name: getattr(fixture, name) for name in ("id", "query", "k", "outcome", "checked_at", "passed_at")}
    scopes = sorted(scope.name for scope in fixture.scopes.all())
    return fields | {"scopes": scopes, "expect": targets(wanted=True), "forbid": targets(wanted=False)}
