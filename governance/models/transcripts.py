"""Conversations and runs, redacted."""

from django.db import models

from governance.models.base import CallersJSON, TenantRow, digest
from governance.models.memories import Source


class Episode(TenantRow):
    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="episodes")
    name = models.CharField(max_length=400)  # the caller's id, redacted
    key = digest()  # of the caller's id as given, which the name may no longer tell apart
    memory_count = models.PositiveIntegerField(default=0)
    message_count = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "ma_episode"
        constraints = [models.UniqueConstraint(fields=["tenant", "key", "scope"], name="ma_episode_key")]
        indexes = [models.Index(fields=["tenant", "id"], name="ma_episode_list")]

    def __str__(self) -> str:
        return self.name


class Message(TenantRow):
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()
    role = models.CharField(max_length=16)
    source = models.CharField(max_length=16, choices=Source)
    name = models.CharField(max_length=400, blank=True)
    content = models.TextField()  # empty once erased or past its retention
    marks = models.JSONField(default=list)  # the kind, placeholder and keyed digest of each redacted value
    fingerprint = digest(blank=True)  # recognises it in a later copy of the transcript
    said_at = models.DateTimeField()
    utc_offset = models.SmallIntegerField(null=True, default=0)  # the sender's, in minutes; null if the day is unknown

    class Meta:
        db_table = "ma_message"
        constraints = [models.UniqueConstraint(fields=["episode", "position"], name="ma_message_position")]


class Submission(TenantRow):
    """The messages of one retain call that are still to be read, and what their memories are to carry."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="submissions")
    next_position = models.PositiveIntegerField()
    end_position = models.PositiveIntegerField()
    actor = models.JSONField(default=dict)
    tags = models.JSONField(default=list)
    metadata = models.JSONField(default=dict, decoder=CallersJSON)
    valid_to = models.DateTimeField(null=True)
    marks = models.JSONField(default=list)

    class Meta:
        db_table = "ma_submission"
