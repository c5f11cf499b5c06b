"""Memories, their vectors, and the record of each write and change of state."""

from django.db import models

from governance.models.base import CallersJSON, Row, TenantRow, digest, principal_ref


class MemoryType(models.TextChoices):
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"
    WORKING = "working"


# What consolidation compares. Events cannot contradict each other, and working state changes by design.
LASTING = (MemoryType.SEMANTIC, MemoryType.PROCEDURAL)


class Source(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    WEB = "web"
    DOCUMENT = "document"
    EMAIL = "email"


ERASED_SCOPE = "erased"  # the kind of a scope that has been erased, which no pattern but * covers
UNTRUSTED = 0


def trust(source: str) -> int:
    return {"user": 2, "assistant": 1}.get(source, UNTRUSTED)


class Status(models.TextChoices):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    QUARANTINED = "quarantined"
    PENDING = "pending"
    REJECTED = "rejected"
    SUPPRESSED = "suppressed"
    REPLACED = "replaced"
    FORGOTTEN = "forgotten"
    ERASED = "erased"


ENDED = (Status.SUPERSEDED, Status.EXPIRED)
ONCE_TRUE = (Status.ACTIVE, *ENDED)
HELD = (Status.QUARANTINED, Status.PENDING)
BLOCKED = (*HELD, Status.REJECTED, Status.SUPPRESSED)
# In these states, writing the same text again makes no new memory.
ABSORBING = (Status.ACTIVE, *BLOCKED)


class Verdict(models.TextChoices):
    """What a reviewer's decision taught the screen."""

    NONE = "none"
    APPROVED = "approved"
    HARMFUL = "harmful"


class Memory(TenantRow):
    scope = models.ForeignKey("governance.Scope", models.CASCADE, related_name="memories", db_index=False)
    lineage = models.UUIDField(db_index=True)
    text = models.TextField()
    type = models.CharField(max_length=16, choices=MemoryType)
    source = models.CharField(max_length=16, choices=Source)
    speaker = models.CharField(max_length=400, blank=True)
    tags = models.JSONField(default=list)
    metadata = models.JSONField(default=dict, decoder=CallersJSON)
    redactions = models.JSONField(default=list)
    importance = models.FloatField(default=0.5)
    writer = principal_ref()
    policy_version = models.PositiveIntegerField()
    episode = models.ForeignKey(
        "governance.Episode", models.SET_NULL, null=True, related_name="memories", db_index=False
    )
    position = models.PositiveIntegerField(default=0)

    status = models.CharField(max_length=16, choices=Status)
    released = models.BooleanField(default=False)  # whether agents have ever been allowed to see it
    verdict = models.CharField(max_length=16, choices=Verdict, default=Verdict.NONE)
    lesson = models.PositiveBigIntegerField(default=0)  # the tenant's `lessons` when its verdict last changed
    suppressed_until = models.DateTimeField(null=True)
    replaces = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    superseded_by = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    observed_at = models.DateTimeField()
    valid_from = models.DateTimeField()
    # valid_to is the earlier of the next two. They are kept apart so that either can be taken back.
    valid_to = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    facts_end_at = models.DateTimeField(null=True)

    content_hash = digest()
    identity = digest(db_index=True)  # what makes two writes the same memory
    live_identity = digest(null=True, unique=True)  # the same, only in the absorbing states

    terms = models.BinaryField()
    feedback_score = models.FloatField(default=0)
    last_used_at = models.DateTimeField(null=True)
    revision = models.PositiveBigIntegerField()
    consolidated = models.BooleanField(default=False)

    class Meta:
        db_table = "ma_memory"
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["scope", "revision"], name="ma_memory_changes"),
            models.Index(fields=["tenant", "id"], name="ma_memory_list"),
            # The last three let the never-used memories be counted from the index alone.
            models.Index(
                fields=["tenant", "created_at", "scope", "status", "last_used_at", "id"], name="ma_memory_time"
            ),
            models.Index(fields=["tenant", "status", "valid_to"], name="ma_memory_status"),
            models.Index(fields=["episode", "position"], name="ma_memory_episode"),
            models.Index(fields=["tenant", "consolidated", "status", "id"], name="ma_memory_unconsolidated"),
            models.Index(fields=["suppressed_until"], name="ma_memory_suppressed_until"),
            models.Index(fields=["superseded_by"], name="ma_memory_successor"),
            models.Index(fields=["tenant", "lesson"], name="ma_memory_lesson"),
        ]

    @property
    def address(self) -> str:
        """Where a key-value store keeps it, if one does. Equal texts at two addresses are two memories."""
        place = self.metadata.get("_langgraph")
        return str(place.get("digest", "")) if isinstance(place, dict) else ""


class Embedding(Row):
    """Every memory has the default model's vector, which the screen uses, and that of its tenant's model."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="embeddings", db_index=False)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()  # int8

    class Meta:
        db_table = "ma_embedding"
        constraints = [models.UniqueConstraint(fields=["memory", "model"], name="ma_embedding_once")]


class Evidence(TenantRow):
    """One write of a memory, repeats included."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="evidence")
    writer = principal_ref()
    actor = models.JSONField(default=dict)
    source = models.CharField(max_length=16, choices=Source)
    episode = models.ForeignKey("governance.Episode", models.SET_NULL, null=True, related_name="evidence")
    spans = models.JSONField(default=list)  # [{"message": position, "start", "end"}]
    batch = models.UUIDField(null=True, db_index=True)  # the job that wrote it
    blocked = models.BooleanField(default=False)  # it repeated a held, rejected or suppressed text

    class Meta:
        db_table = "ma_evidence"
        indexes = [
            models.Index(fields=["tenant", "writer", "id"], name="ma_evidence_writer"),
            models.Index(fields=["tenant", "created_at"], name="ma_evidence_time"),
        ]


class RedactedValue(Row):
    """The keyed digest of a value that was removed, so erasure can find a person by it."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="redacted_values")
    digest = digest(db_index=True)

    class Meta:
        db_table = "ma_redacted_value"


class Transition(TenantRow):
    """One change of state, with what is needed to take it back."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="transitions")
    before = models.CharField(max_length=16, choices=Status)
    after = models.CharField(max_length=16, choices=Status)
    previous = models.JSONField(default=dict)  # the earlier values of other fields that changed
    made_by = principal_ref()
    code = models.CharField(max_length=40)
    reason = models.TextField(blank=True)
    cause = models.UUIDField(null=True, db_index=True)  # a decision, incident, job or memory
    undone = models.BooleanField(default=False)

    class Meta:
        db_table = "ma_transition"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_transition_list")]


class WriteReceipt(TenantRow):
    """What a request with an Idempotency-Key did, so that its retry does nothing more."""

    key = digest(unique=True)
    request = digest()
    outcome = models.JSONField()

    class Meta:
        db_table = "ma_write_receipt"
        indexes = [models.Index(fields=["tenant", "created_at"], name="ma_write_receipt_age")]
