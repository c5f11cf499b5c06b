"""What reviewers do with a profile: read its history, decide on a proposal, roll back."""

from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.access.redacting import redact
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.errors import Conflict
from governance.evolution.profiles import versions
from governance.inputs import Input, Reason
from governance.models import Profile, Reflection, ReflectionKind, ReflectionStatus
from governance.recall.profile import standing, writing_style


class ReflectionDecision(Input):
    action: Literal["approve", "reject"]
    reason: Reason


def visible_profiles(principal: Principal) -> QuerySet[Profile]:
    return gate.scoped_rows(principal, Profile, Can.REVIEW).select_related("scope")


def visible_reflections(principal: Principal) -> QuerySet[Reflection]:
    """Earlier versions may rest on posts that agents may no longer see."""
    return gate.scoped_rows(principal, Reflection, Can.REVIEW, "profile__scope__").select_related("profile__scope")


@transaction.atomic
def show_reflections(principal: Principal, reflections: Sequence[Reflection]) -> list[dict[str, Any]]:
    if reflections:
        record(principal, "reflections.viewed", principal.tenant_id, reflections=[each.id for each in reflections])
    fields = ("id", "kind", "status", "version", "base_version", "created_at", "decided_by", "decided_at", "reason")
    return [
        {name: getattr(reflection, name) for name in fields}
        | {
            "scope": reflection.profile.scope.name,
            "profile": {"writing_style": writing_style(reflection.traits)},
            "posts": reflection.posts,
            "changes": versions.changes_of(reflection),
        }
        for reflection in reflections
    ]


@transaction.atomic
def decide(principal: Principal, reflection_id: UUID, decision: ReflectionDecision) -> Reflection:
    reflection = _locked(principal, reflection_id)
    profile = reflection.profile
    if reflection.status != ReflectionStatus.PENDING:
        raise Conflict(f"This reflection is already {reflection.status}.")
    reflection.reason = redact(principal.tenant, decision.reason)
    if decision.action == "approve":
        reflection.traits = standing(versions.rebased(reflection, versions.traits_at(profile, profile.version)))
        versions.apply(principal, profile, reflection)
    else:
        reflection.status = ReflectionStatus.REJECTED
        reflection.decided_by, reflection.decided_at = principal.ref, timezone.now()
        reflection.save()
        Profile.objects.filter(id=profile.id).update(revision=F("revision") + 1)
    record(principal, "reflection.decided", reflection.id, reason=decision.action, profile=profile.id)
    return reflection


@transaction.atomic
def roll_back(principal: Principal, reflection_id: UUID, reason: str) -> Reflection:
    """A new version with an earlier one's traits, less those whose posts have been withdrawn since."""
    earlier = _locked(principal, reflection_id)
    if earlier.version in (None, earlier.profile.version):
        raise Conflict("A profile can be rolled back only to one of its earlier versions.")
    rollback = Reflection(
        tenant_id=earlier.tenant_id,
        profile=earlier.profile,
        kind=ReflectionKind.ROLLBACK,
        traits=standing(earlier.traits),
        reason=redact(principal.tenant, reason),
    )
    versions.apply(principal, earlier.profile, rollback)
    return rollback


def _locked(principal: Principal, reflection_id: UUID) -> Reflection:
    scope = gate.one(visible_reflections(principal), reflection_id).profile.scope
    principal.require_write(scope.name)
    lock_scopes([scope])
    return gate.one(visible_reflections(principal), reflection_id)
