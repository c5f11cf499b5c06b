"""Legal holds, and the proof of each erasure."""

from django.db import models

from governance.models.base import TenantRow, principal_ref


class Hold(TenantRow):
    scope = models.CharField(max_length=255)
    reason = models.TextField()
    placed_by = principal_ref()
    released_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "ma_hold"
        indexes = [models.Index(fields=["tenant", "released_at"], name="ma_hold_list")]


class Receipt(TenantRow):
    statement = models.JSONField()  # signed; ids, codes and counts only

    class Meta:
        db_table = "ma_receipt"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_receipt_list")]
