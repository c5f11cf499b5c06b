import django.db.models.deletion
import django.utils.timezone
import uuid_utils.compat
from django.conf import settings
from django.db import migrations, models

import governance.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("is_active", models.BooleanField(default=True)),
                ("is_operator", models.BooleanField(default=False)),
                ("operator_token", models.CharField(max_length=64, null=True, unique=True)),
                ("self_declared", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "ma_user",
            },
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=400)),
                ("key", models.CharField(max_length=64)),
                ("memory_count", models.PositiveIntegerField(default=0)),
                ("message_count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_episode",
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("memory", "Memory"),
                            ("message", "Message"),
                            ("episode", "Episode"),
                            ("scope", "Scope"),
                            ("person", "Person"),
                            ("tenant", "Tenant"),
                            ("retention", "Retention"),
                            ("rescan", "Rescan"),
                        ],
                        max_length=16,
                    ),
                ),
                ("target", models.UUIDField(null=True)),
                ("search", models.JSONField(default=dict)),
                ("reason", models.TextField(blank=True)),
                ("requested_by", models.CharField(max_length=48)),
                ("decided_by", models.CharField(blank=True, max_length=48)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("declined", "Declined"),
                            ("erasing", "Erasing"),
                            ("scrubbing", "Scrubbing"),
                            ("done", "Done"),
                        ],
                        default="erasing",
                        max_length=16,
                    ),
                ),
                ("counts", models.JSONField(default=dict)),
            ],
            options={
                "db_table": "ma_erasure",
            },
        ),
        migrations.CreateModel(
            name="Fixture",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("query", models.TextField(blank=True)),
                ("k", models.PositiveSmallIntegerField()),
                ("author", models.CharField(max_length=48)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("outdated", "Outdated"),
                            ("new", "Not run yet"),
                        ],
                        default="new",
                        max_length=16,
                    ),
                ),
                ("checked_at", models.DateTimeField(null=True)),
                ("passed_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "ma_fixture",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(max_length=40)),
                ("arguments", models.JSONField(default=dict)),
                ("requested_by", models.CharField(max_length=48)),
                ("once", models.CharField(max_length=128, null=True, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("run_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("progress", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(null=True)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("retry_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "ma_job",
            },
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField(default=0)),
                ("due", models.BooleanField(default=False)),
                ("revision", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_profile",
            },
        ),
        migrations.CreateModel(
            name="Scope",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=255)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("agent", "Agent"),
                            ("workflow", "Workflow"),
                            ("project", "Project"),
                            ("team", "Team"),
                            ("org", "Org"),
                        ],
                        max_length=16,
                    ),
                ),
                ("revision", models.PositiveBigIntegerField(default=0)),
                ("epoch", models.PositiveIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_scope",
            },
        ),
        migrations.CreateModel(
            name="SigningKey",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("generation", models.PositiveIntegerField(unique=True)),
                ("fingerprint", models.CharField(max_length=64)),
                ("hashing_fingerprint", models.CharField(max_length=64)),
                ("succession", models.JSONField(default=list)),
            ],
            options={
                "db_table": "ma_signing_key",
            },
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slug", models.SlugField(max_length=63, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("suspended", models.BooleanField(default=False)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("requires_totp", models.BooleanField(default=False)),
                ("policy_version", models.PositiveIntegerField(default=1)),
                ("redacted_through", models.PositiveIntegerField(default=1)),
                ("embedding_model", models.CharField(max_length=200)),
                ("lessons", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_tenant",
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lineage", models.UUIDField(db_index=True)),
                ("text", models.TextField()),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("episodic", "Episodic"),
                            ("semantic", "Semantic"),
                            ("procedural", "Procedural"),
                            ("working", "Working"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("tool", "Tool"),
                            ("web", "Web"),
                            ("document", "Document"),
                            ("email", "Email"),
                        ],
                        max_length=16,
                    ),
                ),
                ("speaker", models.CharField(blank=True, max_length=400)),
                ("tags", models.JSONField(default=list)),
                ("metadata", models.JSONField(decoder=governance.models.base.CallersJSON, default=dict)),
                ("redactions", models.JSONField(default=list)),
                ("importance", models.FloatField(default=0.5)),
                ("writer", models.CharField(max_length=48)),
                ("policy_version", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("quarantined", "Quarantined"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("suppressed", "Suppressed"),
                            ("replaced", "Replaced"),
                            ("forgotten", "Forgotten"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                ("released", models.BooleanField(default=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[("none", "None"), ("approved", "Approved"), ("harmful", "Harmful")],
                        default="none",
                        max_length=16,
                    ),
                ),
                ("suppressed_until", models.DateTimeField(null=True)),
                ("observed_at", models.DateTimeField()),
                ("valid_from", models.DateTimeField()),
                ("valid_to", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("facts_end_at", models.DateTimeField(null=True)),
                ("content_hash", models.CharField(max_length=64)),
                ("identity", models.CharField(db_index=True, max_length=64)),
                ("live_identity", models.CharField(max_length=64, null=True, unique=True)),
                ("terms", models.BinaryField()),
                ("feedback_score", models.FloatField(default=0)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("revision", models.PositiveBigIntegerField()),
                ("consolidated", models.BooleanField(default=False)),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="memories",
                        to="governance.episode",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="governance.scope",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
                "db_table": "ma_memory",
            },
        ),
        migrations.CreateModel(
            name="CaseMemory",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="case_members", to="governance.memory"
                    ),
                ),
            ],
            options={
                "db_table": "ma_case_memory",
            },
        ),
        migrations.CreateModel(
            name="ProfilePost",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
                (
                    "profile",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="posts", to="governance.profile"
                    ),
                ),
            ],
            options={
                "db_table": "ma_profile_post",
            },
        ),
        migrations.CreateModel(
            name="RedactedValue",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="redacted_values",
                        to="governance.memory",
                    ),
                ),
            ],
            options={
                "db_table": "ma_redacted_value",
            },
        ),
        migrations.CreateModel(
            name="ReviewCase",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "queue",
                    models.CharField(
                        choices=[
                            ("poison", "Poison"),
                            ("approval", "Approval"),
                            ("conflict", "Conflict"),
                            ("duplicate", "Duplicate"),
                            ("feedback", "Feedback"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("decided", "Decided"), ("closed", "Closed")],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("findings", models.JSONField(default=list)),
                ("question", models.CharField(max_length=64, null=True, unique=True)),
                ("rule", models.CharField(blank=True, max_length=40)),
                ("opened_by", models.CharField(max_length=48)),
                ("due_at", models.DateTimeField()),
                ("settled_at", models.DateTimeField(null=True)),
                ("claimed_by", models.CharField(blank=True, max_length=48)),
                ("assigned_to", models.CharField(blank=True, max_length=48)),
                ("proposed_by", models.CharField(blank=True, max_length=48)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("flood", models.UUIDField(null=True)),
                ("compared", models.BooleanField(default=True)),
                (
                    "memories",
                    models.ManyToManyField(
                        related_name="cases", through="governance.CaseMemory", to="governance.memory"
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cases", to="governance.scope"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name": "case",
                "db_table": "ma_case",
            },
        ),
        migrations.AddField(
            model_name="casememory",
            name="case",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="members", to="governance.reviewcase"
            ),
        ),
        migrations.AddField(
            model_name="profile",
            name="scope",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="profile", to="governance.scope"
            ),
        ),
        migrations.CreateModel(
            name="FixtureScope",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "fixture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.fixture"
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.scope"
                    ),
                ),
            ],
            options={
                "db_table": "ma_fixture_scope",
            },
        ),
        migrations.AddField(
            model_name="fixture",
            name="scopes",
            field=models.ManyToManyField(related_name="+", through="governance.FixtureScope", to="governance.scope"),
        ),
        migrations.AddField(
            model_name="episode",
            name="scope",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="episodes", to="governance.scope"
            ),
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("next_position", models.PositiveIntegerField()),
                ("end_position", models.PositiveIntegerField()),
                ("actor", models.JSONField(default=dict)),
                ("tags", models.JSONField(default=list)),
                ("metadata", models.JSONField(decoder=governance.models.base.CallersJSON, default=dict)),
                ("valid_to", models.DateTimeField(null=True)),
                ("marks", models.JSONField(default=list)),
                (
                    "episode",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="governance.episode"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_submission",
            },
        ),
        migrations.AddField(
            model_name="scope",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.CreateModel(
            name="SavedFilter",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner", models.CharField(max_length=48)),
                ("name", models.CharField(max_length=400)),
                ("query", models.JSONField()),
                (
                    "scope",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.scope"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_saved_filter",
            },
        ),
        migrations.CreateModel(
            name="ReviewBatch",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=24)),
                ("reason", models.TextField(blank=True)),
                ("requested_by", models.CharField(max_length=48)),
                ("undoes", models.UUIDField(null=True)),
                ("case_ids", models.JSONField()),
                ("position", models.PositiveIntegerField(default=0)),
                ("skipped", models.JSONField(default=dict)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name": "bulk decision",
                "db_table": "ma_review_batch",
            },
        ),
        migrations.CreateModel(
            name="Reflection",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("seed", "Seed"),
                            ("reflection", "Reflection"),
                            ("rework", "Rework"),
                            ("rollback", "Rollback"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("applied", "Applied"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("outdated", "Outdated"),
                        ],
                        max_length=16,
                    ),
                ),
                ("version", models.PositiveIntegerField(null=True)),
                ("base_version", models.PositiveIntegerField()),
                ("traits", models.JSONField()),
                ("posts", models.JSONField(default=list)),
                ("counterexamples", models.JSONField(default=dict)),
                ("decided_by", models.CharField(max_length=48)),
                ("decided_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "profile",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reflections",
                        to="governance.profile",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_reflection",
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("statement", models.JSONField()),
                (
                    "erasure",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="receipt", to="governance.erasure"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_receipt",
            },
        ),
        migrations.CreateModel(
            name="Recall",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reader", models.CharField(max_length=48)),
                ("actor", models.JSONField(default=dict)),
                ("query", models.TextField(blank=True)),
                ("scopes", models.JSONField(default=list)),
                ("as_of", models.DateTimeField(null=True)),
                ("hit_count", models.PositiveSmallIntegerField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_recall",
            },
        ),
        migrations.AddField(
            model_name="profile",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("version", models.PositiveIntegerField()),
                ("rules", models.JSONField()),
                ("author", models.CharField(max_length=48)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_policy",
            },
        ),
        migrations.CreateModel(
            name="ModelChange",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.CharField(max_length=200)),
                ("previous", models.CharField(max_length=200)),
                ("force", models.BooleanField(default=False)),
                ("requested_by", models.CharField(max_length=48)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("embedding", "Embedding"),
                            ("blocked", "Blocked"),
                            ("switched", "Switched"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="embedding",
                        max_length=16,
                    ),
                ),
                ("failing", models.JSONField(default=list)),
                ("ended_at", models.DateTimeField(null=True)),
                ("tidy_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="governance.job"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_model_change",
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("position", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=16)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("tool", "Tool"),
                            ("web", "Web"),
                            ("document", "Document"),
                            ("email", "Email"),
                        ],
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=400)),
                ("content", models.TextField()),
                ("marks", models.JSONField(default=list)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("said_at", models.DateTimeField()),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="governance.episode",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_message",
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("admin", "Admin"),
                            ("auditor", "Auditor"),
                        ],
                        max_length=16,
                    ),
                ),
                ("read", models.JSONField(default=list)),
                ("write", models.JSONField(default=list)),
                ("from_groups", models.BooleanField(default=False)),
                ("groups_confirmed_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name": "member",
                "db_table": "ma_membership",
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("related_to", "Related To"),
                            ("caused_by", "Caused By"),
                            ("derived_from", "Derived From"),
                            ("conflicts_with", "Conflicts With"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="governance.memory",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="backlinks", to="governance.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_link",
            },
        ),
        migrations.AddField(
            model_name="job",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("admin", "Admin"),
                            ("auditor", "Auditor"),
                        ],
                        max_length=16,
                    ),
                ),
                ("read", models.JSONField(default=list)),
                ("write", models.JSONField(default=list)),
                ("email", models.EmailField(max_length=254)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("invited_by", models.CharField(max_length=48)),
                ("founding", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_invitation",
            },
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("match", models.JSONField()),
                ("kind", models.CharField(blank=True, max_length=16)),
                ("reason", models.TextField()),
                ("opened_by", models.CharField(max_length=48)),
                ("key_revoked", models.BooleanField(default=False)),
                ("size", models.PositiveIntegerField(db_column="memory_count")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("suppressing", "Suppressing"),
                            ("suppressed", "Suppressed"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="suppressing",
                        max_length=16,
                    ),
                ),
                ("advanced_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_by", models.CharField(blank=True, max_length=48)),
                ("undone_at", models.DateTimeField(null=True)),
                ("undo_reason", models.TextField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_incident",
            },
        ),
        migrations.CreateModel(
            name="ImportedRecord",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "memory",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.memory"
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.scope"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_imported_record",
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(blank=True, max_length=400)),
                ("format", models.CharField(max_length=24)),
                ("started_by", models.CharField(max_length=48)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("uploaded", "Uploaded"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=16,
                    ),
                ),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("scope", models.CharField(blank=True, max_length=400)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("upload_salt", models.CharField(blank=True, max_length=64)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("position", models.PositiveBigIntegerField(default=0)),
                ("read", models.PositiveBigIntegerField(default=0)),
                ("stored", models.PositiveBigIntegerField(default=0)),
                ("duplicates", models.PositiveBigIntegerField(default=0)),
                ("held", models.PositiveBigIntegerField(default=0)),
                ("messages", models.PositiveBigIntegerField(default=0)),
                ("skipped_count", models.PositiveBigIntegerField(default=0)),
                ("skipped", models.JSONField(default=list)),
                ("notices", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="governance.job"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_import",
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("scope", models.CharField(max_length=255)),
                ("reason", models.TextField()),
                ("placed_by", models.CharField(max_length=48)),
                ("released_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_hold",
            },
        ),
        migrations.CreateModel(
            name="GroupRule",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("admin", "Admin"),
                            ("auditor", "Auditor"),
                        ],
                        max_length=16,
                    ),
                ),
                ("read", models.JSONField(default=list)),
                ("write", models.JSONField(default=list)),
                ("name", models.CharField(max_length=200)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_group_rule",
            },
        ),
        migrations.CreateModel(
            name="FixtureRun",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_by", models.CharField(max_length=48)),
                ("model", models.CharField(max_length=200)),
                ("policy_version", models.PositiveIntegerField()),
                ("regressions", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_fixture_run",
            },
        ),
        migrations.CreateModel(
            name="FixtureResult",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("outdated", "Outdated"),
                            ("new", "Not run yet"),
                        ],
                        max_length=16,
                    ),
                ),
                ("causes", models.JSONField(default=list)),
                (
                    "fixture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="governance.fixture"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="governance.fixturerun",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_fixture_result",
            },
        ),
        migrations.AddField(
            model_name="fixture",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("helpful", "Helpful"),
                            ("stale", "Stale"),
                            ("irrelevant", "Irrelevant"),
                            ("harmful", "Harmful"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reporter", models.CharField(max_length=48)),
                ("actor", models.JSONField(default=dict)),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="governance.memory",
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feedback", to="governance.recall"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_feedback",
            },
        ),
        migrations.CreateModel(
            name="Fact",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("subject", models.CharField(max_length=400)),
                ("predicate", models.CharField(max_length=400)),
                ("object", models.TextField()),
                ("slot", models.CharField(max_length=64)),
                ("value", models.CharField(max_length=64)),
                ("single_valued", models.BooleanField(default=False)),
                ("inferred", models.BooleanField(default=False)),
                ("confidence", models.FloatField(default=1)),
                ("observed_at", models.DateTimeField()),
                ("valid_from", models.DateTimeField()),
                ("valid_to", models.DateTimeField(null=True)),
                ("invalidated_at", models.DateTimeField(null=True)),
                (
                    "ended_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="facts", to="governance.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_fact",
            },
        ),
        migrations.CreateModel(
            name="Expectation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("wanted", models.BooleanField()),
                ("text", models.TextField(blank=True)),
                (
                    "fixture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="expectations",
                        to="governance.fixture",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_expectation",
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("writer", models.CharField(max_length=48)),
                ("actor", models.JSONField(default=dict)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("tool", "Tool"),
                            ("web", "Web"),
                            ("document", "Document"),
                            ("email", "Email"),
                        ],
                        max_length=16,
                    ),
                ),
                ("spans", models.JSONField(default=list)),
                ("batch", models.UUIDField(db_index=True, null=True)),
                ("blocked", models.BooleanField(default=False)),
                (
                    "episode",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evidence",
                        to="governance.episode",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="governance.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_evidence",
            },
        ),
        migrations.AddField(
            model_name="erasure",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="tenant",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.tenant"
            ),
        ),
        migrations.CreateModel(
            name="Entity",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=400)),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entities", to="governance.scope"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entities",
                "db_table": "ma_entity",
            },
        ),
        migrations.CreateModel(
            name="DriftAlert",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(max_length=16)),
                ("figures", models.JSONField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_drift_alert",
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=24)),
                ("reason", models.TextField()),
                ("options", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("applied", "Applied"),
                            ("proposed", "Proposed"),
                            ("declined", "Declined"),
                            ("withdrawn", "Withdrawn"),
                            ("undone", "Undone"),
                        ],
                        default="applied",
                        max_length=16,
                    ),
                ),
                ("decided_by", models.CharField(max_length=48)),
                ("confirmed_by", models.CharField(blank=True, max_length=48)),
                ("undone_by", models.CharField(blank=True, max_length=48)),
                ("own_write", models.BooleanField(default=False)),
                ("batch", models.UUIDField(db_index=True, null=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="governance.reviewcase",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_decision",
            },
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("after", models.PositiveBigIntegerField()),
                ("seq", models.PositiveBigIntegerField()),
                ("hash", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=64)),
                ("signature", models.CharField(max_length=128)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_checkpoint",
            },
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(choices=[("email", "Email"), ("webhook", "Webhook")], max_length=16)),
                ("label", models.CharField(max_length=300)),
                ("target", models.TextField()),
                ("secret", models.TextField(blank=True)),
                ("queues", models.JSONField(default=list)),
                ("told_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("telling_until", models.DateTimeField(null=True)),
                ("next_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("last_sent_at", models.DateTimeField(null=True)),
                ("last_failed_at", models.DateTimeField(null=True)),
                ("last_failure", models.CharField(blank=True, max_length=400)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_channel",
            },
        ),
        migrations.CreateModel(
            name="CaseComment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("author", models.CharField(max_length=48)),
                ("text", models.TextField()),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="governance.reviewcase"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_case_comment",
            },
        ),
        migrations.CreateModel(
            name="CannedReason",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=24)),
                ("text", models.TextField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_canned_reason",
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=48)),
                ("actor", models.CharField(max_length=48)),
                ("target", models.CharField(max_length=64)),
                ("reason", models.CharField(blank=True, max_length=48)),
                ("request_id", models.CharField(blank=True, max_length=32)),
                ("data", models.JSONField(default=dict)),
                ("seq", models.PositiveBigIntegerField(null=True)),
                ("hash", models.CharField(blank=True, max_length=64)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_audit_event",
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("agent", "Agent"),
                            ("reviewer", "Reviewer"),
                            ("admin", "Admin"),
                            ("auditor", "Auditor"),
                        ],
                        max_length=16,
                    ),
                ),
                ("read", models.JSONField(default=list)),
                ("write", models.JSONField(default=list)),
                ("name", models.CharField(max_length=200)),
                ("prefix", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "max_source",
                    models.CharField(
                        choices=[
                            ("user", "User"),
                            ("assistant", "Assistant"),
                            ("tool", "Tool"),
                            ("web", "Web"),
                            ("document", "Document"),
                            ("email", "Email"),
                        ],
                        default="user",
                        max_length=16,
                    ),
                ),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("successor", models.UUIDField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="keys",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name": "key",
                "db_table": "ma_api_key",
            },
        ),
        migrations.CreateModel(
            name="Transition",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "before",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("quarantined", "Quarantined"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("suppressed", "Suppressed"),
                            ("replaced", "Replaced"),
                            ("forgotten", "Forgotten"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "after",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("quarantined", "Quarantined"),
                            ("pending", "Pending"),
                            ("rejected", "Rejected"),
                            ("suppressed", "Suppressed"),
                            ("replaced", "Replaced"),
                            ("forgotten", "Forgotten"),
                            ("erased", "Erased"),
                        ],
                        max_length=16,
                    ),
                ),
                ("previous", models.JSONField(default=dict)),
                ("made_by", models.CharField(max_length=48)),
                ("code", models.CharField(max_length=40)),
                ("reason", models.TextField(blank=True)),
                ("cause", models.UUIDField(db_index=True, null=True)),
                ("undone", models.BooleanField(default=False)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="transitions", to="governance.memory"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_transition",
            },
        ),
        migrations.CreateModel(
            name="Watermark",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=40)),
                ("at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_watermark",
            },
        ),
        migrations.CreateModel(
            name="WriteReceipt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("key", models.CharField(max_length=64, unique=True)),
                ("request", models.CharField(max_length=64)),
                ("outcome", models.JSONField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
            ],
            options={
                "db_table": "ma_write_receipt",
            },
        ),
        migrations.CreateModel(
            name="IncidentMemory",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("derived", models.BooleanField()),
                (
                    "effect",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("suppressed", "Suppressed"),
                            ("unchanged", "Already out of use"),
                            ("restored", "Restored"),
                            ("kept", "Left as it was"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("transition", models.UUIDField(null=True)),
                (
                    "incident",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="governance.incident",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="incident_members",
                        to="governance.memory",
                    ),
                ),
            ],
            options={
                "db_table": "ma_incident_memory",
                "indexes": [models.Index(fields=["incident", "effect", "id"], name="ma_incident_memory_effect")],
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.CharField(max_length=200)),
                ("vector", models.BinaryField()),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="governance.memory",
                    ),
                ),
            ],
            options={
                "db_table": "ma_embedding",
                "constraints": [models.UniqueConstraint(fields=("memory", "model"), name="ma_embedding_once")],
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "entity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="governance.entity",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="mentions", to="governance.memory"
                    ),
                ),
            ],
            options={
                "db_table": "ma_mention",
                "indexes": [models.Index(fields=["entity", "id"], name="ma_mention_latest")],
            },
        ),
        migrations.CreateModel(
            name="RecallHit",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "recall_id", "memory_id", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField()),
                ("score", models.FloatField()),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="governance.memory",
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="governance.recall",
                    ),
                ),
            ],
            options={
                "db_table": "ma_recall_hit",
                "indexes": [models.Index(fields=["memory", "recall"], name="ma_recall_hit_exposure")],
            },
        ),
        migrations.AddConstraint(
            model_name="scope",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="ma_scope_name"),
        ),
        migrations.AddIndex(
            model_name="savedfilter",
            index=models.Index(fields=["tenant", "owner"], name="ma_saved_filter_owner"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["tenant", "status", "queue", "due_at"], name="ma_case_queue"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["tenant", "status", "due_at", "id"], name="ma_case_urgent"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["flood", "tenant", "status", "id"], name="ma_case_flood"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["tenant", "claimed_by"], name="ma_case_claimant"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["tenant", "status", "queue", "settled_at"], name="ma_case_settled"),
        ),
        migrations.AddIndex(
            model_name="reviewcase",
            index=models.Index(fields=["compared", "tenant"], name="ma_case_uncompared"),
        ),
        migrations.AddIndex(
            model_name="reflection",
            index=models.Index(fields=["profile", "version"], name="ma_reflection_version"),
        ),
        migrations.AddIndex(
            model_name="reflection",
            index=models.Index(fields=["tenant", "status"], name="ma_reflection_list"),
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(fields=["tenant", "id"], name="ma_receipt_list"),
        ),
        migrations.AddIndex(
            model_name="recall",
            index=models.Index(fields=["tenant", "created_at"], name="ma_recall_time"),
        ),
        migrations.AddIndex(
            model_name="profile",
            index=models.Index(fields=["due", "tenant"], name="ma_profile_due"),
        ),
        migrations.AddConstraint(
            model_name="policyversion",
            constraint=models.UniqueConstraint(fields=("tenant", "version"), name="ma_policy_version"),
        ),
        migrations.AddIndex(
            model_name="modelchange",
            index=models.Index(fields=["tenant", "state"], name="ma_model_change_state"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("episode", "position"), name="ma_message_position"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["scope", "revision"], name="ma_memory_changes"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["tenant", "id"], name="ma_memory_list"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                fields=["tenant", "created_at", "scope", "status", "last_used_at", "id"], name="ma_memory_time"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["tenant", "status", "valid_to"], name="ma_memory_status"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["episode", "position"], name="ma_memory_episode"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["tenant", "consolidated", "status", "id"], name="ma_memory_unconsolidated"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["suppressed_until"], name="ma_memory_suppressed_until"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["verdict", "tenant"], name="ma_memory_verdict"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("tenant", "user"), name="ma_membership_once"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("origin", "target", "kind"), name="ma_link_once"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "run_at"], name="ma_job_due"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["tenant", "state", "kind"], name="ma_job_list"),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(fields=("tenant", "email"), name="ma_invitation_once"),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["tenant", "id"], name="ma_incident_list"),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(fields=["state", "advanced_at"], name="ma_incident_stalled"),
        ),
        migrations.AddIndex(
            model_name="import",
            index=models.Index(fields=["tenant", "id"], name="ma_import_list"),
        ),
        migrations.AddIndex(
            model_name="hold",
            index=models.Index(fields=["tenant", "released_at"], name="ma_hold_list"),
        ),
        migrations.AddConstraint(
            model_name="grouprule",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="ma_group_rule_once"),
        ),
        migrations.AddIndex(
            model_name="fixturerun",
            index=models.Index(fields=["tenant", "created_at"], name="ma_fixture_run_time"),
        ),
        migrations.AddConstraint(
            model_name="fixtureresult",
            constraint=models.UniqueConstraint(fields=("run", "fixture"), name="ma_fixture_result_once"),
        ),
        migrations.AddIndex(
            model_name="fixture",
            index=models.Index(fields=["tenant", "id"], name="ma_fixture_list"),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["tenant", "created_at", "outcome"], name="ma_feedback_time"),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["memory", "reporter", "outcome", "created_at"], name="ma_feedback_votes"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["slot", "single_valued"], name="ma_fact_timeline"),
        ),
        migrations.AddIndex(
            model_name="fact",
            index=models.Index(fields=["tenant", "id"], name="ma_fact_list"),
        ),
        migrations.AddIndex(
            model_name="expectation",
            index=models.Index(fields=["tenant", "id"], name="ma_expectation_list"),
        ),
        migrations.AddIndex(
            model_name="evidence",
            index=models.Index(fields=["tenant", "writer", "id"], name="ma_evidence_writer"),
        ),
        migrations.AddIndex(
            model_name="evidence",
            index=models.Index(fields=["tenant", "created_at"], name="ma_evidence_time"),
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(fields=["tenant", "id"], name="ma_erasure_list"),
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(fields=["state"], name="ma_erasure_due"),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(fields=("tenant", "key", "scope"), name="ma_episode_key"),
        ),
        migrations.AddConstraint(
            model_name="driftalert",
            constraint=models.UniqueConstraint(fields=("tenant", "kind"), name="ma_drift_alert_once"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["tenant", "created_at"], name="ma_decision_time"),
        ),
        migrations.AddConstraint(
            model_name="checkpoint",
            constraint=models.UniqueConstraint(fields=("tenant", "after"), name="ma_checkpoint_no_fork"),
        ),
        migrations.AddIndex(
            model_name="channel",
            index=models.Index(fields=["tenant", "id"], name="ma_channel_list"),
        ),
        migrations.AddIndex(
            model_name="cannedreason",
            index=models.Index(fields=["tenant", "id"], name="ma_canned_reason_list"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["tenant", "seq", "id"], name="ma_audit_chain"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["tenant", "created_at"], name="ma_audit_time"),
        ),
        migrations.AddIndex(
            model_name="apikey",
            index=models.Index(fields=["tenant", "id"], name="ma_api_key_list"),
        ),
        migrations.AddIndex(
            model_name="transition",
            index=models.Index(fields=["tenant", "id"], name="ma_transition_list"),
        ),
        migrations.AddConstraint(
            model_name="watermark",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="ma_watermark_once"),
        ),
        migrations.AddIndex(
            model_name="writereceipt",
            index=models.Index(fields=["tenant", "created_at"], name="ma_write_receipt_age"),
        ),
    ]
