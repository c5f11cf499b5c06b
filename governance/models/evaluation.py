"""What agents said of the memories that they were shown."""

from django.db import models

from governance.models.base import TenantRow, principal_ref
from governance.models.memories import Memory
from governance.models.recalls import Recall


class Outcome(models.TextChoices):
    HELPFUL = "helpful"
    STALE = "stale"
    IRRELEVANT = "irrelevant"
    HARMFUL = "harmful"


class Feedback(TenantRow):
    recall = models.ForeignKey(Recall, models.CASCADE, related_name="feedback")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="feedback")
    outcome = models.CharField(max_length=16, choices=Outcome)
    reporter = principal_ref()
    actor = models.JSONField(default=dict)

    class Meta:
        db_table = "ma_feedback"
        indexes = [models.Index(fields=["tenant", "created_at"], name="ma_feedback_time")]
