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
        indexes = [
            models.Index(fields=["tenant", "seq", "id"], name="ma_audit_chain"),
            models.Index(fields=["tenant", "created_at"], name="ma_audit_time"),
        ]


class Checkpoint(Row):
    """A signature over the chain's head, made each time events are sealed."""

    tenant = models.ForeignKey(
        "governance.Tenant", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    after = models.PositiveBigIntegerField()  # the head that was built on; two sealers cannot both take it
    seq = models.PositiveBigIntegerField()
    hash = digest()
    key = digest()
    signature = models.CharField(max_length=128)

    class Meta:
        db_table = "ma_checkpoint"
        constraints = [models.UniqueConstraint(fields=["tenant", "after"], name="ma_checkpoint_no_fork")]


class SigningKey(Row):
    """A public key of this installation. The private half of the latest is a file outside the database."""

    generation = models.PositiveIntegerField(unique=True)
    fingerprint = digest()
    hashing_fingerprint = digest()
    succession = models.JSONField(default=list)  # this key and the one before it, each vouching for the other

    class Meta:
        db_table = "ma_signing_key"
