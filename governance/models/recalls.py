"""Who was shown what."""

from django.db import models

from governance.models.base import TenantRow, principal_ref
from governance.models.memories import Memory


class Recall(TenantRow):
    reader = principal_ref()
    actor = models.JSONField(default=dict)
    query = models.TextField(blank=True)  # redacted; empty for a context call
    scopes = models.JSONField(default=list)  # ids, since a scope's name may be personal
    as_of = models.DateTimeField(null=True)
    hit_count = models.PositiveSmallIntegerField()

    class Meta:
        db_table = "ma_recall"
        indexes = [models.Index(fields=["tenant", "created_at"], name="ma_recall_time")]


class RecallHit(models.Model):
    pk = models.CompositePrimaryKey("recall_id", "memory_id")
    recall = models.ForeignKey(Recall, models.CASCADE, related_name="hits", db_index=False)
    # A constraint would make each recall lock its hits on a database server, and deadlock with changes to them.
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="hits", db_index=False, db_constraint=False)
    rank = models.PositiveSmallIntegerField()
    score = models.FloatField()

    class Meta:
        db_table = "ma_recall_hit"
        indexes = [models.Index(fields=["memory", "recall"], name="ma_recall_hit_exposure")]

    def __str__(self) -> str:
        return f"{self.recall_id} #{self.rank}"
