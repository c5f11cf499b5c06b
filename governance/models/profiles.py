"""A user's profile, and each change to it."""

from django.db import models

from governance.models.base import Row, TenantRow, principal_ref
from governance.models.memories import Memory


class Profile(TenantRow):
    scope = models.OneToOneField("governance.Scope", models.CASCADE, related_name="profile")
    version = models.PositiveIntegerField(default=0)  # 0 until a first reflection is applied
    due = models.BooleanField(default=False)  # its posts have changed since the worker last looked
    revision = models.PositiveBigIntegerField(default=0)  # raised by every change to it or its posts

    class Meta:
        db_table = "ma_profile"
        indexes = [models.Index(fields=["due", "tenant"], name="ma_profile_due")]


class ProfilePost(Row):
    """A post that a reflection has read. The row outlives the memory, so that its loss is noticed."""

    profile = models.ForeignKey(Profile, models.CASCADE, related_name="posts")
    memory = models.ForeignKey(Memory, models.DO_NOTHING, related_name="+", db_constraint=False)

    class Meta:
        db_table = "ma_profile_post"


class ReflectionKind(models.TextChoices):
    SEED = "seed"
    REFLECTION = "reflection"
    REWORK = "rework"
    ROLLBACK = "rollback"


class ReflectionStatus(models.TextChoices):
    APPLIED = "applied"
    PENDING = "pending"
    REJECTED = "rejected"
    OUTDATED = "outdated"  # a later proposal includes it


class Reflection(TenantRow):
    profile = models.ForeignKey(Profile, models.CASCADE, related_name="reflections", db_index=False)
    kind = models.CharField(max_length=16, choices=ReflectionKind)
    status = models.CharField(max_length=16, choices=ReflectionStatus)
    version = models.PositiveIntegerField(null=True)  # once applied
    base_version = models.PositiveIntegerField()
    # The whole profile after the change. Differences are derived, so erasure has only this to rewrite.
    traits = models.JSONField()
    posts = models.JSONField(default=list)  # ids of those that prompted it
    counterexamples = models.JSONField(default=dict)  # ids of the posts that ended each "never"
    decided_by = principal_ref()
    decided_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    class Meta:
        db_table = "ma_reflection"
        indexes = [
            models.Index(fields=["profile", "version"], name="ma_reflection_version"),
            models.Index(fields=["tenant", "status"], name="ma_reflection_list"),
        ]
