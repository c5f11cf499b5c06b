"""Bulk suppressions, and what each did to each memory."""

from django.db import models
from django.utils import timezone

from governance.models.base import Row, TenantRow, principal_ref
from governance.models.memories import Memory


class IncidentState(models.TextChoices):
    SUPPRESSING = "suppressing"
    SUPPRESSED = "suppressed"
    UNDOING = "undoing"
    UNDONE = "undone"


IN_FORCE = (IncidentState.SUPPRESSING, IncidentState.SUPPRESSED)


class Incident(TenantRow):
    """Its id is the `cause` of the changes that it makes."""

    match = models.JSONField()  # ids, codes and times
    kind = models.CharField(max_length=16, blank=True)  # of suppression; empty if the reason's words decide it
    reason = models.TextField()
    opened_by = principal_ref()
    key_revoked = models.BooleanField(default=False)
    size = models.PositiveIntegerField(db_column="memory_count")  # SIZE is reserved in Oracle
    state = models.CharField(max_length=16, choices=IncidentState, default=IncidentState.SUPPRESSING)
    advanced_at = models.DateTimeField(default=timezone.now)
    undone_by = principal_ref(blank=True)
    undone_at = models.DateTimeField(null=True)
    undo_reason = models.TextField(blank=True)

    class Meta:
        db_table = "ma_incident"
        indexes = [
            models.Index(fields=["tenant", "id"], name="ma_incident_list"),
            models.Index(fields=["state", "advanced_at"], name="ma_incident_stalled"),
        ]


class Effect(models.TextChoices):
    WAITING = "waiting"
    SUPPRESSED = "suppressed"
    UNCHANGED = "unchanged", "Already out of use"
    RESTORED = "restored"
    KEPT = "kept", "Left as it was"  # at the undo, another incident or a later decision had a say


class IncidentMemory(Row):
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="members", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="incident_members")
    derived = models.BooleanField()  # not matched itself, but made from a memory that was
    effect = models.CharField(max_length=16, choices=Effect, default=Effect.WAITING)
    # The step that suppressed it. Overlapping incidents share it, and the last to be undone takes it back.
    transition = models.UUIDField(null=True)

    class Meta:
        db_table = "ma_incident_memory"
        indexes = [models.Index(fields=["incident", "effect", "id"], name="ma_incident_memory_effect")]
