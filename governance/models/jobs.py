"""Background work."""

from datetime import UTC, datetime

from django.db import models
from django.utils import timezone

from governance.models.base import TenantRow, principal_ref


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(TenantRow):
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)  # ids and options; never text
    requested_by = principal_ref()
    once = models.CharField(max_length=128, null=True, unique=True)  # noqa: DJ001 - many rows leave it empty
    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)
    # When it may next be claimed. While it runs, this is the end of the worker's lease.
    run_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    progress = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)  # of a failed job whose cause may pass

    class Meta:
        db_table = "ma_job"
        indexes = [
            models.Index(fields=["state", "run_at"], name="ma_job_due"),
            models.Index(fields=["tenant", "state", "kind"], name="ma_job_list"),
        ]


class Watermark(TenantRow):
    """How far a chore has got through rows that arrive in time order."""

    NEVER = datetime(1970, 1, 1, tzinfo=UTC)

    name = models.CharField(max_length=40)
    at = models.DateTimeField()

    class Meta:
        db_table = "ma_watermark"
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="ma_watermark_once")]
