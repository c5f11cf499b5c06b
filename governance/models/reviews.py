"""Cases that wait for a person, and what was decided."""

from django.db import models

from governance.models.base import Row, TenantRow, digest, principal_ref
from governance.models.memories import Memory


class Queue(models.TextChoices):
    POISON = "poison"
    APPROVAL = "approval"
    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    FEEDBACK = "feedback"


class CaseStatus(models.TextChoices):
    OPEN = "open"
    DECIDED = "decided"
    CLOSED = "closed"  # by itself: nothing was left to decide


class ReviewCase(TenantRow):
    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="cases")
    queue = models.CharField(max_length=16, choices=Queue)
    status = models.CharField(max_length=16, choices=CaseStatus, default=CaseStatus.OPEN)
    findings = models.JSONField(default=list)  # rules, spans, scores and ids; never text
    question = digest(null=True, unique=True)  # so the same question is asked once
    opened_by = principal_ref()
    due_at = models.DateTimeField()
    memories: "models.ManyToManyField[Memory, CaseMemory]" = models.ManyToManyField(
        Memory, through="CaseMemory", related_name="cases"
    )

    class Meta:
        db_table = "ma_case"
        indexes = [models.Index(fields=["tenant", "status", "queue", "due_at"], name="ma_case_queue")]


class CaseMemory(Row):
    case = models.ForeignKey(ReviewCase, models.CASCADE, related_name="members")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="case_members")

    class Meta:
        db_table = "ma_case_memory"


class Decision(TenantRow):
    case = models.ForeignKey(ReviewCase, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=24)
    reason = models.TextField()
    decided_by = principal_ref()

    class Meta:
        db_table = "ma_decision"
