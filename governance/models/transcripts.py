"""Conversations and runs, redacted."""

from django.db import models

from governance.models.base import TenantRow, digest
from governance.models.memories import Source


class Episode(TenantRow):
    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="episodes")
    name = models.CharField(max_length=400)  # the caller's id, redacted
    key = digest()  # of the caller's id as given, which the name may no longer tell apart
    memory_count = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "ma_episode"
        constraints = [models.UniqueConstraint(fields=["tenant", "key", "scope"], name="ma_episode_key")]

    def __str__(self) -> str:
        return self.name


class Message(TenantRow):
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()
    role = models.CharField(max_length=16)
    source = models.CharField(max_length=16, choices=Source)
    name = models.CharField(max_length=400, blank=True)
    content = models.TextField()
    said_at = models.DateTimeField()

    class Meta:
        db_table = "ma_message"
        constraints = [models.UniqueConstraint(fields=["episode", "position"], name="ma_message_position")]
