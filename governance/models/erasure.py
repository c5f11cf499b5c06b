"""Legal holds, erasures, and the proof of each."""

from django.db import models

from governance.models.base import TenantRow, principal_ref


class Hold(TenantRow):
    scope = models.CharField(max_length=255)  # or a pattern
    reason = models.TextField()
    placed_by = principal_ref()
    released_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "ma_hold"
        indexes = [models.Index(fields=["tenant", "released_at"], name="ma_hold_list")]


class ErasureKind(models.TextChoices):
    MEMORY = "memory"
    MESSAGE = "message"
    EPISODE = "episode"
    SCOPE = "scope"
    PERSON = "person"
    TENANT = "tenant"
    RETENTION = "retention"
    RESCAN = "rescan"


class ErasureState(models.TextChoices):
    PROPOSED = "proposed"  # it waits for a second admin
    DECLINED = "declined"
    ERASING = "erasing"
    SCRUBBING = "scrubbing"  # the rows are gone, but the database's files may still hold their bytes
    DONE = "done"


class Erasure(TenantRow):
    kind = models.CharField(max_length=16, choices=ErasureKind)
    target = models.UUIDField(null=True)  # the memory, message, episode, scope or tenant
    search = models.JSONField(default=dict)  # what else to look for, as hashes or encrypted; emptied at the end
    reason = models.TextField(blank=True)
    requested_by = principal_ref()
    decided_by = principal_ref(blank=True)  # the second admin
    state = models.CharField(max_length=16, choices=ErasureState, default=ErasureState.ERASING)
    counts = models.JSONField(default=dict)

    class Meta:
        db_table = "ma_erasure"
        indexes = [
            models.Index(fields=["tenant", "id"], name="ma_erasure_list"),
            models.Index(fields=["state"], name="ma_erasure_due"),
        ]


class Receipt(TenantRow):
    erasure = models.OneToOneField(Erasure, models.CASCADE, related_name="receipt")
    statement = models.JSONField()  # signed; ids, codes and counts only

    class Meta:
        db_table = "ma_receipt"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_receipt_list")]
