"""Storing, comparing and scrubbing a profile's versions. Whoever changes one has locked its scope."""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from governance.access.principals import Principal
from governance.audit.record import record
from governance.models import Memory, Profile, ProfilePost, Reflection, ReflectionStatus, Status
from governance.recall.profile import Traits, without, without_wording


def traits_at(profile: Profile, version: int) -> Traits:
    return profile.reflections.filter(version=version).values_list("traits", flat=True).first() or {}


def differing(before: Traits, after: Traits) -> list[str]:
    def value(traits: Traits, key: str) -> str | int | None:
        return traits[key]["value"] if key in traits else None

    return [key for key in sorted(before | after) if value(before, key) != value(after, key)]


def changes_of(reflection: Reflection) -> list[dict[str, Any]]:
    before, after = traits_at(reflection.profile, reflection.base_version), reflection.traits
    return [
        {
            "trait": key,
            "before": before[key]["value"] if key in before else None,
            "after": after[key]["value"] if key in after else None,
            "posts": after[key]["posts"] if key in after else reflection.counterexamples.get(key, reflection.posts),
        }
        for key in differing(before, after)
    ]


def rebased(proposal: Reflection, current: Traits) -> Traits:
    """The current traits with a proposal's changes, though the profile may have moved on since it was made."""
    changed = differing(traits_at(proposal.profile, proposal.base_version), proposal.traits)
    untouched = {key: trait for key, trait in current.items() if key not in changed}
    return untouched | {key: trait for key, trait in proposal.traits.items() if key in changed}


def apply(principal: Principal, profile: Profile, reflection: Reflection) -> None:
    reflection.base_version = profile.version
    profile.version += 1
    reflection.version, reflection.status = profile.version, ReflectionStatus.APPLIED
    reflection.decided_by, reflection.decided_at = principal.ref, timezone.now()
    reflection.save()
    Profile.objects.filter(id=profile.id).update(version=profile.version, revision=F("revision") + 1)
    details = {"version": profile.version, "reflection": reflection.id}
    record(principal, "profile.changed", profile.id, reason=reflection.kind, **details)


def read_posts_not_in(profile: Profile, statuses: Iterable[str]) -> QuerySet[ProfilePost]:
    return profile.posts.filter(~Exists(Memory.objects.filter(id=OuterRef("memory_id"), status__in=list(statuses))))


def scrub_erased(scope_ids: Iterable[UUID]) -> None:
    """Remove what rested on erased posts from every version, past and proposed."""
    for profile in Profile.objects.filter(scope_id__in=list(scope_ids)):
        erased = read_posts_not_in(profile, set(Status) - {Status.ERASED})
        if gone := set(map(str, erased.values_list("memory_id", flat=True))):
            _rewrite(profile, without, gone)
            erased.delete()


def forget_wording(post: Memory) -> None:
    """Remove from every version what quotes a post that has just been redacted anew."""
    for profile in Profile.objects.filter(scope_id=post.scope_id):
        _rewrite(profile, without_wording, {str(post.id)})


def _rewrite(profile: Profile, reduced: Callable[[Traits, set[str]], Traits], posts: set[str]) -> None:
    for reflection in profile.reflections.all():
        if (traits := reduced(reflection.traits, posts)) != reflection.traits:
            Reflection.objects.filter(id=reflection.id).update(traits=traits)
    Profile.objects.filter(id=profile.id).update(due=True, revision=F("revision") + 1)
