"""The background chore: rework what rested on withdrawn posts, then reflect on each five new ones."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from governance.access.principals import Principal, system
from governance.access.scopes import lock_scopes
from governance.audit.record import record
from governance.evolution.profiles import style, versions
from governance.evolution.profiles.measures import Post, measure
from governance.evolution.profiles.voice import describe_voice
from governance.lifecycle.jobs import AGAIN, Again
from governance.lifecycle.posts import POST_TAG
from governance.models import (
    ONCE_TRUE,
    UNTRUSTED,
    Job,
    Memory,
    MemoryType,
    Profile,
    ProfilePost,
    Reflection,
    ReflectionKind,
    ReflectionStatus,
    Scope,
    trust,
)
from governance.models.prepared import insert
from governance.recall.profile import Traits, cited, standing
from governance.storage.stores import store


def due_tenants(now: datetime) -> Iterable[UUID]:
    return Profile.objects.filter(due=True).values_list("tenant_id", flat=True).distinct()


def posts_in(scope: Scope) -> QuerySet[Memory]:
    return store().tagged(Memory.objects.filter(scope=scope, type=MemoryType.EPISODIC, status__in=ONCE_TRUE), POST_TAG)


def reflect_next(job: Job) -> Again | None:
    """One step for one profile."""
    profile = Profile.objects.filter(tenant=job.tenant, due=True).select_related("scope").order_by("revision").first()
    if profile is None:
        return None
    principal, traits = system(job.tenant), versions.traits_at(profile, profile.version)
    unread = posts_in(profile.scope).exclude(id__in=profile.posts.values("memory_id"))
    new_ids = list(unread.order_by("id").values_list("id", flat=True)[: style.BATCH])

    if (remaining := standing(traits)) != traits:
        _rework(principal, profile, traits, remaining)
    elif len(new_ids) < style.BATCH:
        with transaction.atomic():
            if _claim(profile, due=False):
                versions.scrub_erased([profile.scope_id])
    elif traits or _pending(profile).exists():
        _reflect(principal, profile, traits, new_ids)
    else:
        _seed(principal, profile, list(unread.values_list("id", flat=True)))
    return AGAIN


def _claim(profile: Profile, *, due: bool = True) -> bool:
    """False if the profile or any of its posts has changed since it was read."""
    if not Scope.objects.filter(id=profile.scope_id).exists():
        return False
    lock_scopes([profile.scope])
    unchanged = Profile.objects.filter(id=profile.id, revision=profile.revision)
    return bool(unchanged.update(due=due, revision=F("revision") + 1))


def _pending(profile: Profile) -> QuerySet[Reflection]:
    return profile.reflections.filter(status=ReflectionStatus.PENDING)


def _latest(posts: QuerySet[Memory]) -> list[Post]:
    rows = posts.order_by("-observed_at", "-id").values_list("id", "text", "source")[: style.WINDOW]
    return [measure(str(post_id), text, is_quotable=trust(source) > UNTRUSTED) for post_id, text, source in rows]


def _rework(principal: Principal, profile: Profile, traits: Traits, remaining: Traits) -> None:
    """It only takes away, so it waits for no approval."""
    for name in style.LENGTHS:
        if name in remaining and remaining[name] != traits[name]:
            posts = _latest(Memory.objects.filter(id__in=remaining[name]["posts"]))
            remaining[name]["value"] = style.typical_length(posts, name)
    still_true = Memory.objects.filter(id__in=cited(traits), status__in=ONCE_TRUE).values_list("id", flat=True)
    withdrawn = sorted(cited(traits) - set(map(str, still_true)))
    rework = Reflection(
        tenant_id=profile.tenant_id, profile=profile, kind=ReflectionKind.REWORK, traits=remaining, posts=withdrawn
    )
    with transaction.atomic():
        if _claim(profile):
            versions.apply(principal, profile, rework)


def _seed(principal: Principal, profile: Profile, unread_ids: Sequence[UUID]) -> None:
    window = _latest(posts_in(profile.scope))
    if len(window) >= style.BATCH:  # else some were withdrawn this moment, and the next step sees that
        traits = style.describe(window) | describe_voice(principal, profile.scope.name, window)
        seed = Reflection(kind=ReflectionKind.SEED, traits=traits, posts=[post.id for post in window])
        _conclude(principal, profile, unread_ids, seed)


def _reflect(principal: Principal, profile: Profile, traits: Traits, new_ids: Sequence[UUID]) -> None:
    pending = _pending(profile).first()
    before = standing(versions.rebased(pending, traits)) if pending else traits
    posts = posts_in(profile.scope)
    window = _latest(posts.filter(id__in=profile.posts.values("memory_id")) | posts.filter(id__in=new_ids))
    new = [post for post in window if UUID(post.id) in new_ids]
    after = style.reflect(before, window, new, is_young=profile.posts.count() < style.WINDOW) if new else before
    if new and (after != before or "voice" not in after):
        after = after | describe_voice(principal, profile.scope.name, window)
    reflection = Reflection(
        kind=ReflectionKind.REFLECTION if traits else ReflectionKind.SEED,
        traits=after,
        posts=[post.id for post in new],
        counterexamples=(pending.counterexamples if pending else {}) | style.counterexamples(before, window),
    )
    _conclude(principal, profile, new_ids, reflection if versions.differing(before, after) else None)


@transaction.atomic
def _conclude(principal: Principal, profile: Profile, read: Sequence[UUID], reflection: Reflection | None) -> None:
    if not _claim(profile):
        return
    insert(ProfilePost(profile=profile, memory_id=memory_id) for memory_id in read)
    if reflection is None:
        return
    reflection.tenant_id, reflection.profile = profile.tenant_id, profile
    _pending(profile).update(status=ReflectionStatus.OUTDATED)
    if principal.policy.approve_reflections:
        reflection.status, reflection.base_version = ReflectionStatus.PENDING, profile.version
        reflection.decided_by = principal.ref
        reflection.save()
        record(principal, "reflection.proposed", reflection.id, profile=profile.id)
    else:
        versions.apply(principal, profile, reflection)
