"""What an admin can ask to have erased, and what that would reach."""

from dataclasses import dataclass
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import Field, model_validator

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.grants import ScopeName
from governance.access.principals import Can, Principal
from governance.access.scopes import scopes_named
from governance.audit.record import record
from governance.erasure import reach as reaching
from governance.erasure.holds import held
from governance.erasure.people import Person
from governance.inputs import Input, Name
from governance.models import Episode, ErasureKind, Message, Scope

Clues = Annotated[list[Annotated[Name, Field(min_length=2)]], Field(max_length=20)]


class Subject(Input):
    """One memory, message, episode or scope; or a person, by `names` or `values` and optionally their own scope."""

    memory_id: UUID | None = None
    message_id: UUID | None = None
    episode_id: UUID | None = None
    scope: ScopeName | None = None
    names: Clues = []
    values: Clues = Field(
        default=[], description="E-mail addresses, phone numbers and the like, however they were spelt."
    )

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if sum(map(bool, (self.memory_id, self.message_id, self.episode_id, self.scope or self.is_person))) != 1:
            raise ValueError("give one of scope, memory_id, message_id or episode_id, or a person's names or values")
        return self

    @property
    def is_person(self) -> bool:
        return bool(self.names or self.values)


@dataclass(frozen=True)
class Plan:
    subject: Subject
    kind: str
    target: UUID | None
    reach: reaching.Reach
    blocking_scopes: set[str]  # a hold on any of these refuses the erasure
    scope: Scope | None = None
    person: Person | None = None


def plan(principal: Principal, subject: Subject, *, with_mentions: bool = True) -> Plan:
    principal.require(Can.ADMINISTER)
    tenant_id = principal.tenant_id
    if subject.scope or subject.is_person:
        return _plan_for_scope(principal, subject, with_mentions)
    own: set[str]
    if subject.memory_id:
        kind, target = ErasureKind.MEMORY, gate.memory(principal, subject.memory_id).id
        reach, own = reaching.of_memory(tenant_id, target), set()
    elif subject.message_id:
        messages = gate.scoped_rows(principal, Message, Can.ADMINISTER, "episode__scope__")
        kind, target = ErasureKind.MESSAGE, gate.one(messages, subject.message_id).id
        reach, own = reaching.of_message(tenant_id, target), set()
    else:
        episode = gate.one(gate.scoped_rows(principal, Episode, Can.ADMINISTER), str(subject.episode_id))
        kind, target = ErasureKind.EPISODE, episode.id
        reach, own = reaching.of_episode(tenant_id, target), {episode.scope.name}
    return _checked(principal, Plan(subject, kind, target, reach, reach.scope_names() | own))


def _plan_for_scope(principal: Principal, subject: Subject, with_mentions: bool) -> Plan:
    named = [subject.scope] if subject.scope else []
    scope = next(iter(scopes_named(principal.tenant_id, named)), None)
    target = scope.id if scope else None
    reach = reaching.of_scope(principal.tenant_id, target)
    blocking = reach.scope_names() | set(named)
    if not subject.is_person:
        return _checked(principal, Plan(subject, ErasureKind.SCOPE, target, reach, blocking, scope))
    require_whole_tenant(principal)
    person = Person.known_by(principal.tenant, subject.scope, subject.names, subject.values)
    if with_mentions:
        reach |= person.mentions()
    return Plan(subject, ErasureKind.PERSON, target, reach, blocking, scope, person)


def _checked(principal: Principal, planned: Plan) -> Plan:
    for scope in sorted(planned.blocking_scopes):
        principal.require_write(scope)
    return planned


def preview(principal: Principal, subject: Subject) -> dict[str, Any]:
    planned = plan(principal, subject)
    scopes, holds = planned.reach.scope_names() | planned.blocking_scopes, held(principal.tenant_id)
    record(principal, "erasure.previewed", planned.target or principal.tenant_id, reason=planned.kind)
    return {
        "kind": planned.kind,
        "memory_ids": sorted(planned.reach.memories),
        "message_ids": sorted(planned.reach.messages),
        "scopes": sorted(scopes),
        "held_scopes": sorted(filter(holds.cover, scopes)),
        "blocked": any(map(holds.cover, planned.blocking_scopes)),
    }
