"""Saving, comparing and rolling back policies."""

from dataclasses import fields
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from governance.access import gate
from governance.access.delegation import require_whole_tenant
from governance.access.policy import BEARING_ON_REDACTION, Policy, policy_at
from governance.access.principals import Can, Principal
from governance.access.redacting import redactor_under
from governance.audit.record import record
from governance.errors import Conflict, Invalid, NotFound
from governance.evaluation.checking import Checked
from governance.inference.reranker import rerank_scores
from governance.models import PolicyVersion, Tenant
from governance.policies.fixtures import broken_by
from governance.policies.rescan import request_rescan
from governance.recall.ranking import Weights

SIGNALS = [field.name for field in fields(Weights)]
_BEARING_ON_FIXTURES = ("weights", "rerank", "strictness", *BEARING_ON_REDACTION)
_FIXTURES_NAMED = 5


class Difference(NamedTuple):
    setting: str  # such as `query_days` or `strictness.web`
    before: Any
    after: Any


def flattened(policy: Policy) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in policy.model_dump(mode="json").items():
        flat |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def differences(before: Policy, after: Policy) -> list[Difference]:
    old, new = flattened(before), flattened(after)
    return [Difference(name, old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)]


def history(principal: Principal) -> QuerySet[PolicyVersion]:
    return gate.tenant_rows(principal, PolicyVersion, Can.AUDIT)


def version_of(principal: Principal, version: int) -> PolicyVersion:
    if row := history(principal).filter(version=version).first():
        return row
    raise NotFound("There is no such version of the policy.")


def changes_in(row: PolicyVersion) -> list[Difference]:
    earlier = policy_at(row.tenant_id, row.version - 1) if row.version > 1 else Policy()
    return differences(earlier, Policy.model_validate(row.rules))


def check(principal: Principal, policy: Policy) -> None:
    """Refuse a policy under which writes or recalls would fail. This also fetches the models that it needs."""
    require_whole_tenant(principal)
    if unknown := set(policy.weights) - set(SIGNALS):
        raise Invalid(f"weights: there is no signal {unknown.pop()[:40]}. Choose from {', '.join(SIGNALS)}.")
    redactor_under(policy, principal.tenant_id).text("A trial sentence about Alex Smith.")
    if policy.rerank:
        rerank_scores("A trial", ["A trial"])


def failing_fixtures(principal: Principal, policy: Policy) -> list[Checked]:
    """Those that would start failing."""
    same = all(getattr(policy, name) == getattr(principal.policy, name) for name in _BEARING_ON_FIXTURES)
    return [] if same else broken_by(principal, policy)


def _require_passing_fixtures(principal: Principal, policy: Policy) -> None:
    if failing := failing_fixtures(principal, policy):
        named = ", ".join(str(each.fixture.id) for each in failing[:_FIXTURES_NAMED])
        raise Conflict(
            f"{len(failing)} of your fixtures would start failing, such as {named}. "
            "A dry run says why. To save the policy anyway, use force."
        )


def save_policy(
    principal: Principal, policy: Policy, based_on: int | None = None, reason: str = "edit", *, force: bool = False
) -> PolicyVersion:
    """It applies from the next request. `based_on` guards against overwriting someone else's change."""
    check(principal, policy)
    current = principal.tenant.policy_version
    changed = differences(principal.policy, policy)
    if not changed:
        return version_of(principal, current)
    if not force:
        _require_passing_fixtures(principal, policy)
    with transaction.atomic():
        still_current = Tenant.objects.filter(id=principal.tenant_id, policy_version=based_on or current)
        if not still_current.update(policy_version=current + 1):
            raise Conflict("Someone else has changed the policy meanwhile. Load it again, and redo your change.")
        rules = policy.model_dump(mode="json")
        row = PolicyVersion.objects.create(
            tenant=principal.tenant, version=current + 1, rules=rules, author=principal.ref
        )
        settings = sorted({each.setting.partition(".")[0] for each in changed})
        record(principal, "policy.changed", row.id, reason=reason, version=row.version, settings=settings, forced=force)
        if "strictness" in settings or not set(settings).isdisjoint(BEARING_ON_REDACTION):
            request_rescan(principal, screen="strictness" in settings)
    return row


def roll_back(principal: Principal, version: int, *, force: bool = False) -> PolicyVersion:
    """As a new version. What a rescan has redacted does not come back."""
    earlier = Policy.model_validate(version_of(principal, version).rules)
    return save_policy(principal, earlier, reason="rollback", force=force)
