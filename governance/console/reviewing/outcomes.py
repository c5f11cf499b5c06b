"""What the reviewer has just done, which the next page offers to undo."""

from typing import Any

from django.http import HttpRequest

from governance.access.principals import Principal
from governance.console.reviewing.filters import id_in
from governance.models import Decision
from governance.review import bulk
from governance.review.actions import ACTIONS
from governance.review.cases import STANDING


def last_outcome(request: HttpRequest, principal: Principal) -> dict[str, Any] | None:
    if batch_id := id_in(request.GET, "batch"):
        batch = bulk.describe_batch(bulk.get_batch(principal, batch_id))
        return {"batch": batch, "label": ACTIONS[batch["action"]].label}
    if case_id := id_in(request.GET, "decided"):
        decisions = Decision.objects.filter(tenant_id=principal.tenant_id, case_id=case_id).order_by("-id")
        for decision in decisions[:1]:
            if decision.state in STANDING and principal.ref in (decision.decided_by, decision.confirmed_by):
                return {"decision": decision, "label": ACTIONS[decision.action].label}
    return None
