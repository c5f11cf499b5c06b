from governance.access.policy import Policy
from governance.console.policy_form import PolicyForm
from tests.isolation.world import ADMINS, AUDITORS, Scoped


def filled_in(ids):
    form = PolicyForm(policy=Policy(hold_all_writes=True), version=1)
    return {field.name: field.value() for field in form if field.value() not in (None, False)}


def first_version(ids):
    return {"version": 1}


def change(ids):
    return {"rules": {"hold_all_writes": True}}


CASES = {
    "GET api:get_policy": Scoped(AUDITORS),
    "GET api:list_policy_versions": Scoped(AUDITORS),
    "PATCH api:change_policy": Scoped(ADMINS, body=change),
    "POST api:rehearse_policy": Scoped(ADMINS, body=change),
    "POST api:roll_policy_back": Scoped(ADMINS, body=first_version),
    "POST api:start_rescan": Scoped(ADMINS),
    "GET policy": Scoped(AUDITORS),
    "GET policy-version": Scoped(AUDITORS, path=first_version),
    "GET policy-edit": Scoped(ADMINS),
    "POST policy-edit": Scoped(ADMINS, body=filled_in),
    "GET policy-rollback": Scoped(ADMINS, path=first_version),
    "POST policy-rescan": Scoped(ADMINS),
}
