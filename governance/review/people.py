"""Who counts as the same reviewer: a key counts as its owner, and a key with no owner as itself."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import Principal
from governance.models import ApiKey, Membership, Role

_REVIEWING = (Role.REVIEWER, Role.ADMIN)


def person_of(principal: Principal) -> str:
    return f"user:{principal.person_id}" if principal.person_id else principal.ref


def acts_as(principal: Principal, refs: Iterable[str]) -> bool:
    """Whether any of these refs is this person, or one of their keys."""
    given = set(refs)
    if given & {principal.ref, person_of(principal)}:
        return True
    key_ids = [ref.removeprefix("key:") for ref in given if ref.startswith("key:")]
    owned = ApiKey.objects.filter(tenant_id=principal.tenant_id, owner_id=principal.person_id, id__in=key_ids)
    return bool(principal.person_id) and owned.exists()


def reviewing_members(principal: Principal) -> QuerySet[Membership]:
    members = Membership.objects.filter(tenant_id=principal.tenant_id, role__in=_REVIEWING, user__is_active=True)
    return members.select_related("user", "tenant").order_by("user__email")


def is_only_reviewer(principal: Principal) -> bool:
    keys = ApiKey.objects.filter(tenant_id=principal.tenant_id, role__in=_REVIEWING, revoked_at=None)
    live_keys = keys.exclude(expires_at__lte=timezone.now()).values_list("id", "owner_id")
    people = {f"user:{owner_id}" if owner_id else f"key:{key_id}" for key_id, owner_id in live_keys}
    people |= {f"user:{member.user_id}" for member in reviewing_members(principal)}
    return people <= {person_of(principal)}
