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
    rule = models.CharField(max_length=40, blank=True)  # of the first finding, to filter by
    opened_by = principal_ref()
    due_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)
    # These three name people: a key counts as its owner.
    claimed_by = principal_ref(blank=True)
    assigned_to = principal_ref(blank=True)
    proposed_by = principal_ref(blank=True)  # while a decision waits for a second reviewer
    claimed_until = models.DateTimeField(null=True)
    flood = models.UUIDField(null=True)  # shared by near-identical held writes: the id of the first one's case
    compared = models.BooleanField(default=True)  # false until a held write has been compared with the others
    memories: "models.ManyToManyField[Memory, CaseMemory]" = models.ManyToManyField(
        Memory, through="CaseMemory", related_name="cases"
    )

    class Meta:
        db_table = "ma_case"
        verbose_name = "case"
        indexes = [
            models.Index(fields=["tenant", "status", "queue", "due_at"], name="ma_case_queue"),
            models.Index(fields=["tenant", "status", "due_at", "id"], name="ma_case_urgent"),
            models.Index(fields=["flood", "tenant", "status", "id"], name="ma_case_flood"),
            models.Index(fields=["tenant", "claimed_by"], name="ma_case_claimant"),
            models.Index(fields=["tenant", "status", "queue", "settled_at"], name="ma_case_settled"),
            models.Index(fields=["compared", "tenant"], name="ma_case_uncompared"),
        ]


class CaseMemory(Row):
    case = models.ForeignKey(ReviewCase, models.CASCADE, related_name="members")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="case_members")

    class Meta:
        db_table = "ma_case_memory"


class DecisionState(models.TextChoices):
    APPLIED = "applied"
    PROPOSED = "proposed"  # waits for a second reviewer
    DECLINED = "declined"  # the second reviewer proposed something else
    WITHDRAWN = "withdrawn"
    UNDONE = "undone"


class Decision(TenantRow):
    """Its id is the `cause` of the changes that it made."""

    case = models.ForeignKey(ReviewCase, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=24)
    reason = models.TextField()
    options = models.JSONField(default=dict)  # what the action was given; may hold redacted text and a scope's name
    state = models.CharField(max_length=16, choices=DecisionState, default=DecisionState.APPLIED)
    decided_by = principal_ref()
    confirmed_by = principal_ref(blank=True)
    undone_by = principal_ref(blank=True)
    own_write = models.BooleanField(default=False)  # approved by its writer, the tenant's only reviewer
    batch = models.UUIDField(null=True, db_index=True)

    class Meta:
        db_table = "ma_decision"
        indexes = [models.Index(fields=["tenant", "created_at"], name="ma_decision_time")]


class CaseComment(TenantRow):
    case = models.ForeignKey(ReviewCase, models.CASCADE, related_name="comments")
    author = principal_ref()
    text = models.TextField()

    class Meta:
        db_table = "ma_case_comment"


class ReviewBatch(TenantRow):
    """One action on many cases, and how far it has got."""

    action = models.CharField(max_length=24)
    reason = models.TextField(blank=True)  # emptied at the end, when each decision has its own copy
    requested_by = principal_ref()
    undoes = models.UUIDField(null=True)  # an earlier batch
    case_ids = models.JSONField()
    position = models.PositiveIntegerField(default=0)
    skipped = models.JSONField(default=dict)  # how many cases, by cause

    class Meta:
        db_table = "ma_review_batch"
        verbose_name = "bulk decision"


class CannedReason(TenantRow):
    action = models.CharField(max_length=24)
    text = models.TextField()

    class Meta:
        db_table = "ma_canned_reason"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_canned_reason_list")]


class SavedFilter(TenantRow):
    owner = principal_ref()
    name = models.CharField(max_length=400)
    scope = models.ForeignKey("governance.Scope", models.CASCADE, null=True, related_name="+")
    query = models.JSONField()  # the other filters: codes and ids

    class Meta:
        db_table = "ma_saved_filter"
        indexes = [models.Index(fields=["tenant", "owner"], name="ma_saved_filter_owner")]
