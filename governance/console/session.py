"""Which tenant a signed-in person is working in, and how they proved who they are."""

import time
from typing import Any

from allauth.account.authentication import get_authentication_records
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.middleware.csrf import rotate_token

from governance.access.principals import Principal, for_member
from governance.errors import NotFound
from governance.models import Membership, User

_CHOSEN, _SECOND_FACTOR = "tenant", "second_factor_of"


def came_through_provider(request: HttpRequest, user: Any) -> bool:
    """Lately, since a session that is in use can outlast its age."""
    oldest = time.time() - settings.SESSION_COOKIE_AGE
    records = get_authentication_records(request, user)
    return any(each["method"] == "socialaccount" and each["at"] > oldest for each in records)


def note_second_factor(request: HttpRequest, user: User) -> None:
    request.session[_SECOND_FACTOR] = str(user.pk)


def gave_second_factor(request: HttpRequest) -> bool:
    return request.session.get(_SECOND_FACTOR) == str(request.user.pk)


def memberships_of(request: HttpRequest) -> list[Membership]:
    if not hasattr(request, "memberships"):
        request.memberships = list(_memberships(request)) if request.user.is_authenticated else []  # type: ignore[attr-defined]
    return request.memberships  # type: ignore[attr-defined]


def _memberships(request: HttpRequest) -> QuerySet[Membership]:
    members = Membership.objects.filter(user_id=str(request.user.pk), tenant__suspended=False)
    if not came_through_provider(request, request.user):
        members = members.filter(from_groups=False)  # only the provider can say that they are still in the group
    return members.select_related("tenant", "user").order_by("tenant__slug")


def principal_of(request: HttpRequest) -> Principal | None:
    if not hasattr(request, "principal"):
        members = memberships_of(request)
        chosen = [member for member in members if member.tenant.slug == request.session.get(_CHOSEN)]
        request.principal = for_member((chosen or members)[0]) if members else None  # type: ignore[attr-defined]
    return request.principal  # type: ignore[attr-defined]


def switch_tenant(request: HttpRequest, slug: str) -> None:
    if not _memberships(request).filter(tenant__slug=slug).exists():
        raise NotFound("You are not a member of that tenant.")
    choose_tenant(request, slug)


def choose_tenant(request: HttpRequest, slug: str) -> None:
    request.session[_CHOSEN] = slug
    rotate_token(request)  # so a form left open in another tab cannot be sent to the wrong tenant
