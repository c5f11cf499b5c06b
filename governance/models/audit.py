"""The audit chain."""

from django.db import models

from governance.models.base import Row, digest, principal_ref


class AuditEvent(Row):
    """Holds opaque ids and codes only, so erasure never has to touch it."""

    # No constraint: the chain outlives its tenant.
    tenant = models.ForeignKey(
        "governance.Tenant", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    action = models.CharField(max_length=48)
    actor = principal_ref()
    target = models.CharField(max_length=64)
    reason = models.CharField(max_length=48, blank=True)
    request_id = models.CharField(max_length=32, blank=True)
    data = models.JSONField(default=dict)
    seq = models.PositiveBigIntegerField(null=True)  # set, with the hash, by the sealer
    hash = digest(blank=True)

    class Meta:
        db_table = "ma_audit_event"
        indexes = [models.Index(fields=["tenant", "seq"], name="ma_audit_chain")]
