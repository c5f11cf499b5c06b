from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel

from governance.access import groups, invitations
from governance.access.delegation import Access
from governance.access.members import AgentKeys, change_member, members, remove_member
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.inputs import Input
from governance.models import Membership, Role
from governance.models.views import viewed

router = Router(tags=["members"])


class GranteeView(BaseModel):
    id: UUID
    role: Role
    read: list[str]
    write: list[str]
    created_at: datetime


class MemberView(GranteeView):
    user_id: UUID
    email: str
    from_groups: bool


class InvitationView(GranteeView):
    email: str
    expires_at: datetime


class NewInvitationView(InvitationView):
    link: str


class GroupRuleView(GranteeView):
    name: str


class Removal(Input):
    agent_keys: AgentKeys = "revoke"


def _member(member: Membership) -> dict[str, Any]:
    return viewed(MemberView, member, email=member.user.email)


@router.get("/members", response=Page[MemberView])
def list_members(request: Request, paging: Query[Paging]) -> Any:
    return paged(members(request.auth), paging, lambda page: [_member(member) for member in page])


@router.put("/members/{uuid:member_id}", response=MemberView)
def put_member(request: Request, member_id: UUID, body: Access) -> Any:
    """Their keys that would reach further than they now do are revoked."""
    return _member(change_member(request.auth, member_id, body))


@router.delete("/members/{uuid:member_id}", response={204: None})
def delete_member(request: Request, member_id: UUID, removal: Query[Removal]) -> Any:
    """Their keys are revoked, unless `agent_keys=keep` leaves their agent keys working, with no owner."""
    remove_member(request.auth, member_id, removal.agent_keys)
    return HttpResponse(status=204)


@router.get("/invitations", response=Page[InvitationView])
def list_invitations(request: Request, paging: Query[Paging]) -> Any:
    rows = invitations.invitations(request.auth)
    return paged(rows, paging, lambda page: [viewed(InvitationView, each) for each in page])


@router.post("/invitations", response={201: NewInvitationView})
def create_invitation(request: Request, body: invitations.NewInvitation) -> Any:
    """The link is given only now."""
    invitation, link = invitations.invite(request.auth, body)
    return 201, viewed(NewInvitationView, invitation, link=link)


@router.delete("/invitations/{uuid:invitation_id}", response={204: None})
def delete_invitation(request: Request, invitation_id: UUID) -> Any:
    invitations.withdraw(request.auth, invitation_id)
    return HttpResponse(status=204)


@router.get("/group-rules", response=Page[GroupRuleView])
def list_group_rules(request: Request, paging: Query[Paging]) -> Any:
    return paged(groups.rules(request.auth), paging, lambda page: [viewed(GroupRuleView, rule) for rule in page])


@router.post("/group-rules", response={201: GroupRuleView})
def create_group_rule(request: Request, body: groups.NewGroupRule) -> Any:
    """Give one of the identity provider's groups a role."""
    return 201, viewed(GroupRuleView, groups.add_rule(request.auth, body))


@router.delete("/group-rules/{uuid:rule_id}", response={204: None})
def delete_group_rule(request: Request, rule_id: UUID) -> Any:
    groups.remove_rule(request.auth, rule_id)
    return HttpResponse(status=204)
