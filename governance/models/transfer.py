"""Imports, and what each has already brought in."""

from django.db import models
from django.utils import timezone

from governance.models.base import TenantRow, digest, principal_ref
from governance.models.memories import Memory


class ImportState(models.TextChoices):
    UPLOADED = "uploaded"  # waiting for someone to confirm the preview
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Import(TenantRow):
    """Its id is the `batch` of all the evidence that it writes."""

    name = models.CharField(max_length=400, blank=True)  # of the file, redacted
    format = models.CharField(max_length=24)
    started_by = principal_ref()
    state = models.CharField(max_length=16, choices=ImportState)
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    # These three are cleared when the import ends.
    scope = models.CharField(max_length=400, blank=True)  # for records that carry none
    fingerprint = digest(blank=True)  # of a command's source, to resume it
    upload_salt = digest(blank=True)  # with the installation's key, it opens the encrypted upload

    total = models.PositiveBigIntegerField(default=0)  # records in the source
    position = models.PositiveBigIntegerField(default=0)  # how many of them are done: where to resume
    read = models.PositiveBigIntegerField(default=0)
    stored = models.PositiveBigIntegerField(default=0)
    duplicates = models.PositiveBigIntegerField(default=0)
    held = models.PositiveBigIntegerField(default=0)
    messages = models.PositiveBigIntegerField(default=0)
    skipped_count = models.PositiveBigIntegerField(default=0)
    skipped = models.JSONField(default=list)  # the first of them, as {"where", "why"}
    notices = models.JSONField(default=list)
    error = models.TextField(blank=True)

    class Meta:
        db_table = "ma_import"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_import_list")]


class ImportedRecord(TenantRow):
    """A record that some import has read. It is not brought in again, whatever has become of its memory."""

    digest = digest(unique=True)
    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")

    class Meta:
        db_table = "ma_imported_record"
