"""Who has access: a reviewer for one team, an open invitation, and keys at each stage of their life."""

from datetime import timedelta

from django.utils import timezone

from governance.access.accounts import open_account
from governance.access.invitations import NewInvitation, invite
from governance.access.keys import NewKey, Rotation, create_key, revoke_key, rotate_key
from governance.access.members import add_member
from governance.access.operators import set_operator
from governance.demo.stage import Stage
from governance.models import Role, Source, Tenant, User


def tell(stage: Stage) -> None:
    admin = stage.shop.admin
    add_member(admin, open_account("support-lead@demo.example", None), Role.REVIEWER, ["team:support", "user:*"])
    invite(admin, NewInvitation(email="outside-auditor@demo.example", role="auditor"))

    crawler = NewKey(
        role=Role.AGENT,
        name="Price crawler",
        write=["project:*"],
        max_source=Source.TOOL,
        expires_at=timezone.now() + timedelta(days=90),
    )
    rotate_key(admin, create_key(admin, crawler)[0].id, Rotation(overlap_hours=48))
    create_key(admin, NewKey(role=Role.AUDITOR, name="SIEM feed"))
    revoke_key(admin, create_key(admin, NewKey(role=Role.AGENT, name="Old prototype", read=["org"]))[0])

    # Sample accounts get no say over real tenants.
    if not Tenant.objects.exclude(id__in=[admin.tenant_id, stage.travel.admin.tenant_id]).exists():
        set_operator(User.objects.get(email=admin.label), True)
