"""Invitation links. One lets its holder into one tenant, and never into an account that is in use."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.accounts import Email, open_account
from governance.access.delegation import Access, require_authority_over
from governance.access.keys import live
from governance.access.members import add_member, members
from governance.access.principals import Can, Principal, for_ref, system
from governance.access.tenants import lock_tenant
from governance.access.vault import secret_digest
from governance.audit.record import record
from governance.errors import Conflict, Forbidden, NotFound
from governance.models import ApiKey, Invitation, Membership, Scope, Tenant, User

LIFETIME = timedelta(days=7)
_GONE = "This invitation has been used or withdrawn, or has expired. Ask for a new one."


class NewInvitation(Access):
    email: Email


def invitations(principal: Principal) -> QuerySet[Invitation]:
    return gate.tenant_rows(principal, Invitation, Can.AUDIT)


def is_unused(tenant: Tenant) -> bool:
    return not any(model.objects.filter(tenant=tenant).exists() for model in (Membership, ApiKey, Scope))


@transaction.atomic
def invite(principal: Principal, new: NewInvitation, *, founding: bool = False) -> tuple[Invitation, str]:
    """The invitation and its link, which cannot be had again. It replaces an earlier one to the same address."""
    token = secrets.token_urlsafe(32)
    invitation = Invitation(
        tenant=principal.tenant,
        email=new.email,
        digest=secret_digest(token),
        invited_by=principal.ref,
        founding=founding,
        expires_at=timezone.now() + LIFETIME,
        **new.columns,
    )
    require_authority_over(principal, invitation)
    lock_tenant(principal.tenant)
    if members(principal).filter(user__email=new.email).exists():
        raise Conflict(f"{new.email} is already a member.")
    for earlier in invitations(principal).filter(email=new.email):
        withdraw(principal, earlier.id)
    invitation.save()
    record(principal, "invitation.created", invitation.id, role=invitation.role)
    return invitation, f"{settings.PUBLIC_URL}/join/{token}/"


@transaction.atomic
def withdraw(principal: Principal, invitation_id: UUID) -> None:
    principal.require(Can.ADMINISTER)
    invitation = gate.one(invitations(principal), invitation_id)
    require_authority_over(principal, invitation)
    record(principal, "invitation.revoked", invitation.id)
    invitation.delete()


def waiting() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), tenant__suspended=False).select_related("tenant")


def invitation_for(token: str) -> Invitation:
    invitation = waiting().filter(digest=secret_digest(token)).first()
    if invitation is None or not _could_still_be_sent(invitation):
        raise NotFound(_GONE)
    return invitation


def _could_still_be_sent(invitation: Invitation) -> bool:
    """Otherwise an admin on the way out, or an operator, could keep a link for later."""
    if invitation.founding:
        return is_unused(invitation.tenant)
    kind, _, sender_id = invitation.invited_by.partition(":")
    if kind == "key" and not ApiKey.objects.filter(live(), id=sender_id).exists():
        return False  # it may have been rotated because it leaked
    try:
        require_authority_over(for_ref(invitation.tenant, invitation.invited_by), invitation)
    except Forbidden:
        return False
    return True


@transaction.atomic
def accept(token: str, user: User) -> Membership:
    lock_tenant(invitation_for(token).tenant)
    invitation = invitation_for(token)  # it may have been used while we waited
    if user.email != invitation.email:
        raise Forbidden(f"This invitation is for {invitation.email}, and you are signed in as {user.email}.")
    joining = system(invitation.tenant, f"user:{user.id}")
    record(joining, "invitation.accepted", invitation.id, invited_by=invitation.invited_by)
    invitation.delete()
    return add_member(joining, user, invitation.role, invitation.read)


@transaction.atomic
def accept_as_newcomer(token: str, password: str) -> Membership:
    return accept(token, open_account(invitation_for(token).email, password, self_declared=True))
