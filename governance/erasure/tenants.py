"""Deleting a tenant. Its row stays as a tombstone, so that its audit chain and receipts still verify."""

import shutil
from collections import Counter
from typing import Any

from django.apps import apps
from django.db import transaction
from django.utils import timezone

from governance.access.delegation import require_whole_tenant
from governance.access.policy import Policy
from governance.access.principals import SYSTEM, Principal
from governance.audit.record import record
from governance.erasure.holds import held
from governance.erasure.running import count, finish
from governance.erasure.sweeping import to_delete
from governance.errors import Conflict
from governance.lifecycle import jobs
from governance.models import (
    AuditEvent,
    Checkpoint,
    Erasure,
    ErasureKind,
    ErasureState,
    Job,
    Membership,
    Memory,
    Message,
    PolicyVersion,
    Receipt,
    Scope,
    Tenant,
    User,
)
from governance.transfer.retention import erase_traces
from memory_admin.home import folder

KIND = "erase_tenant"
_KEPT = (AuditEvent, Checkpoint, Erasure, Receipt, Job, PolicyVersion)


@transaction.atomic
def request_tenant_erasure(principal: Principal) -> Erasure:
    """It is suspended at once."""
    require_whole_tenant(principal)
    tenant = principal.tenant
    if held(tenant.id).patterns:
        raise Conflict("A legal hold blocks deleting this tenant.")
    if not Tenant.objects.filter(id=tenant.id, deleted_at=None).update(suspended=True, deleted_at=timezone.now()):
        raise Conflict("This tenant has already been deleted.")
    erasure = Erasure.objects.create(
        tenant=tenant, kind=ErasureKind.TENANT, target=tenant.id, requested_by=principal.ref
    )
    record(principal, "erasure.requested", erasure.id, reason=ErasureKind.TENANT, subject=tenant.id)
    jobs.enqueue(principal, KIND, erasure=str(erasure.id))
    return erasure


def erase_tenant(job: Job) -> dict[str, Any]:
    erasure, tenant = Erasure.objects.get(id=job.arguments["erasure"]), job.tenant
    erase_traces(tenant)
    elsewhere = Membership.objects.exclude(tenant=tenant).values("user_id")
    members = Membership.objects.filter(tenant=tenant).exclude(user_id__in=elsewhere)
    User.objects.filter(id__in=list(members.values_list("user_id", flat=True)), is_operator=False).delete()

    models: list[Any] = [model for model in apps.get_app_config("governance").get_models() if hasattr(model, "tenant")]
    # Parts before wholes, so that no deletion cascades to many rows in one transaction.
    for model in [Memory, Message, *(model for model in models if model not in (*_KEPT, Scope)), Scope]:
        for rows in to_delete(model._default_manager.filter(tenant=tenant)):
            with transaction.atomic():
                count(erasure, Counter(memories=rows.delete()[1].get(Memory._meta.label, 0)))
    with transaction.atomic():
        _leave_tombstone(tenant)
    shutil.rmtree(folder("exports") / str(tenant.id), ignore_errors=True)
    finish(erasure)
    return {"erasure_id": str(erasure.id)}


def _leave_tombstone(tenant: Tenant) -> None:
    version = tenant.policy_version + 1
    PolicyVersion.objects.filter(tenant=tenant).delete()
    PolicyVersion.objects.create(tenant=tenant, version=version, rules=Policy().model_dump(mode="json"), author=SYSTEM)
    Tenant.objects.filter(id=tenant.id).update(name=tenant.slug, policy_version=version, redacted_through=version)
    Erasure.objects.filter(tenant=tenant, state=ErasureState.PROPOSED).delete()
    Erasure.objects.filter(tenant=tenant).update(reason="")
    Job.objects.filter(tenant=tenant, once=None).exclude(kind__startswith="erase").delete()
