from governance.access import groups, invitations
from governance.access.keys import NewKey, create_key
from governance.access.vault import encrypt
from governance.models import Channel, Queue, Scope
from tests.isolation.world import ADMINS, AUDITORS, Exempt, Scoped

ACCESS = {"role": "reviewer", "scopes": ["team:a"]}
WEBHOOK = {"kind": "webhook", "target": "https://hooks.example/a", "queues": ["poison"]}


def seed(cast, marker, ids):
    admin, email = cast.operator, f"{marker}@example.com"
    channel = Channel(tenant=cast.tenant, kind="email", label=email, target=encrypt(email), queues=Queue.values)
    channel.save()
    return {
        "member_id": cast.member("reviewer", marker).id,
        "key_owner_id": cast.member("admin").user_id,
        "invitation_id": invitations.invite(admin, invitations.NewInvitation(email=email, role="reviewer"))[0].id,
        "group_rule_id": groups.add_rule(admin, groups.NewGroupRule(name=marker, role="auditor")).id,
        "managed_key_id": create_key(admin, NewKey(role="agent", name=marker, read=[f"team:{marker}"]))[0].id,
        "listed_scope_id": Scope.objects.filter(tenant=cast.tenant).earliest("id").id,
        "channel_id": channel.id,
    }


def key(ids):
    return {"key_id": ids["managed_key_id"]}


def rule(ids):
    return {"rule_id": ids["group_rule_id"]}


def new_key(ids):
    return {"name": "New", "role": "agent", "read": ["org"], "max_source": "user", "owner": ids["key_owner_id"]}


def changing(body=None, **options):
    return Scoped(ADMINS, body=lambda ids: body, **options)


_READING = """api:list_members api:list_invitations api:list_group_rules api:list_keys api:list_scope_access
    api:get_tenant member-list key-list scope-list"""
_ADMINS_PAGES = "api:list_channels member-invite member-detail member-remove group-new key-new tenant-settings"
_OPERATORS = """GET api:list_tenants, POST api:post_tenant, POST api:invite_first_admin, POST api:suspend_tenant,
    POST api:resume_tenant, GET tenant-list, GET tenant-new, POST tenant-new, GET tenant-detail, POST tenant-detail,
    POST tenant-suspension, POST operator-token, GET tenant-delete, POST tenant-delete, GET tenant-receipt,
    GET api:get_managed_tenant, DELETE api:delete_managed_tenant"""
OPERATOR_ROUTES = [route.strip() for route in _OPERATORS.split(",")]

CASES = {
    **{f"GET {name}": Scoped(AUDITORS) for name in _READING.split()},
    **{f"GET {name}": Scoped(ADMINS) for name in _ADMINS_PAGES.split()},
    **dict.fromkeys(OPERATOR_ROUTES, Exempt("for operators alone; tests/administration/test_tenants.py")),
    **dict.fromkeys(
        ["GET join", "POST join", "GET first-run", "POST first-run"],
        Exempt("the link is the credential; tests/administration/test_joining.py"),
    ),
    **dict.fromkeys(
        ["DELETE api:delete_own_tenant", "POST tenant-delete-own"],
        Exempt("takes no id, and ends the tenant; tests/administration/test_tenants.py"),
    ),
    "GET tenant-delete-own": Scoped(ADMINS),
    "PUT api:put_member": changing(ACCESS),
    "DELETE api:delete_member": changing(),
    "POST api:create_invitation": changing(ACCESS | {"email": "new@example.com"}),
    "DELETE api:delete_invitation": changing(),
    "POST api:create_group_rule": changing(ACCESS | {"name": "staff"}),
    "DELETE api:delete_group_rule": changing(path=rule),
    "POST api:post_key": Scoped(ADMINS, body=new_key),
    "GET api:get_key": Scoped(AUDITORS, path=key),
    "DELETE api:delete_key": changing(path=key),
    "POST api:post_key_rotation": changing({}, path=key),
    "PATCH api:patch_tenant": changing({"name": "Renamed"}),
    "POST api:create_channel": changing(WEBHOOK),
    "POST api:try_channel": changing(),
    "DELETE api:delete_channel": changing(),
    "POST member-invite": changing(ACCESS | {"email": "new@example.com"}),
    "POST invitation-withdraw": changing(),
    "POST member-detail": changing(ACCESS),
    "POST member-remove": changing({"agent_keys": "revoke"}),
    "POST group-new": changing(ACCESS | {"name": "staff"}),
    "POST group-remove": changing(path=rule),
    "POST key-new": Scoped(ADMINS, body=new_key),
    "GET key-detail": Scoped(AUDITORS, path=key),
    "GET key-rotate": Scoped(ADMINS, path=key),
    "POST key-rotate": changing({"overlap_hours": 1}, path=key),
    "POST key-revoke": changing(path=key),
    "GET scope-detail": Scoped(AUDITORS, path=lambda ids: {"scope_id": ids["listed_scope_id"]}),
    "POST tenant-settings": changing({"name": "Renamed"}),
    "GET channel-new": Scoped(ADMINS, path=lambda ids: {"kind": "webhook"}),
    "POST channel-new": changing(WEBHOOK, path=lambda ids: {"kind": "webhook"}),
    "POST channel-test": changing(),
    "POST channel-remove": changing(),
}
