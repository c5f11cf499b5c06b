"""What agents said of the memories that they were shown, fixtures, drift, and changes of embedding model."""

from django.db import models

from governance.models.base import Row, TenantRow, principal_ref
from governance.models.memories import Memory
from governance.models.recalls import Recall
from governance.models.tenancy import Scope


class Outcome(models.TextChoices):
    HELPFUL = "helpful"
    STALE = "stale"
    IRRELEVANT = "irrelevant"
    HARMFUL = "harmful"


class Feedback(TenantRow):
    recall = models.ForeignKey(Recall, models.CASCADE, related_name="feedback")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="feedback", db_index=False)
    outcome = models.CharField(max_length=16, choices=Outcome)
    reporter = principal_ref()
    actor = models.JSONField(default=dict)

    class Meta:
        db_table = "ma_feedback"
        indexes = [
            models.Index(fields=["tenant", "created_at", "outcome"], name="ma_feedback_time"),
            models.Index(fields=["memory", "reporter", "outcome", "created_at"], name="ma_feedback_votes"),
        ]


class FixtureOutcome(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    OUTDATED = "outdated"  # what it is about has ended or been erased
    NEW = "new", "Not run yet"


class Fixture(TenantRow):
    """A question, with what must come back and what must not."""

    query = models.TextField(blank=True)  # redacted; empty once erased
    scopes: "models.ManyToManyField[Scope, FixtureScope]" = models.ManyToManyField(
        Scope, through="FixtureScope", related_name="+"
    )
    k = models.PositiveSmallIntegerField()
    author = principal_ref()
    outcome = models.CharField(max_length=16, choices=FixtureOutcome, default=FixtureOutcome.NEW)
    checked_at = models.DateTimeField(null=True)
    passed_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "ma_fixture"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_fixture_list")]


class FixtureScope(Row):
    fixture = models.ForeignKey(Fixture, models.CASCADE, related_name="+")
    scope = models.ForeignKey(Scope, models.CASCADE, related_name="+")

    class Meta:
        db_table = "ma_fixture_scope"


class Expectation(TenantRow):
    """A memory or a piece of text. With neither, its text has been erased."""

    fixture = models.ForeignKey(Fixture, models.CASCADE, related_name="expectations")
    wanted = models.BooleanField()
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    text = models.TextField(blank=True)

    class Meta:
        db_table = "ma_expectation"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_expectation_list")]


class FixtureRun(TenantRow):
    started_by = principal_ref()
    model = models.CharField(max_length=200)
    policy_version = models.PositiveIntegerField()
    regressions = models.PositiveIntegerField(default=0)  # fixtures that passed until this run
    finished_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "ma_fixture_run"
        indexes = [models.Index(fields=["tenant", "created_at"], name="ma_fixture_run_time")]


class FixtureResult(TenantRow):
    run = models.ForeignKey(FixtureRun, models.CASCADE, related_name="results", db_index=False)
    fixture = models.ForeignKey(Fixture, models.CASCADE, related_name="results")
    outcome = models.CharField(max_length=16, choices=FixtureOutcome)
    causes = models.JSONField(default=list)  # our own sentences, which quote nothing

    class Meta:
        db_table = "ma_fixture_result"
        constraints = [models.UniqueConstraint(fields=["run", "fixture"], name="ma_fixture_result_once")]


class DriftAlert(TenantRow):
    """A standing alert for the whole tenant, kept so that it is announced once. It is deleted when it ends."""

    kind = models.CharField(max_length=16)
    figures = models.JSONField()  # counts and shares

    class Meta:
        db_table = "ma_drift_alert"
        constraints = [models.UniqueConstraint(fields=["tenant", "kind"], name="ma_drift_alert_once")]


class ChangeState(models.TextChoices):
    EMBEDDING = "embedding"
    BLOCKED = "blocked"  # by fixtures that would start failing
    SWITCHED = "switched"
    CANCELLED = "cancelled"


UNDER_WAY = (ChangeState.EMBEDDING, ChangeState.BLOCKED)


class ModelChange(TenantRow):
    model = models.CharField(max_length=200)
    previous = models.CharField(max_length=200)
    force = models.BooleanField(default=False)
    requested_by = principal_ref()
    job = models.ForeignKey("governance.Job", models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=16, choices=ChangeState, default=ChangeState.EMBEDDING)
    failing = models.JSONField(default=list)  # ids of fixtures
    ended_at = models.DateTimeField(null=True)
    tidy_at = models.DateTimeField(null=True, db_index=True)  # when to delete abandoned vectors; empty once done

    class Meta:
        db_table = "ma_model_change"
        indexes = [models.Index(fields=["tenant", "state"], name="ma_model_change_state")]
