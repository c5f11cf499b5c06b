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
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                ("action", models.CharField(max_length=48)),
                ("actor", models.CharField(max_length=48)),
                ("target", models.CharField(max_length=64)),
                ("reason", models.CharField(blank=True, max_length=48)),
                ("request_id", models.CharField(blank=True, max_length=32)),
                ("data", models.JSONField(default=dict)),
                ("seq", models.PositiveBigIntegerField(null=True)),
                ("hash", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "db_table": "ma_audit_event",
                "indexes": [
                    models.Index(fields=["tenant", "seq", "id"], name="ma_audit_chain"),
                    models.Index(fields=["tenant", "created_at"], name="ma_audit_time"),
                ],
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
                ("after", models.PositiveBigIntegerField()),
                ("seq", models.PositiveBigIntegerField()),
                ("hash", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=64)),
                ("signature", models.CharField(max_length=128)),
            ],
            options={
                "db_table": "ma_checkpoint",
                "constraints": [models.UniqueConstraint(fields=("tenant", "after"), name="ma_checkpoint_no_fork")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("scope", models.CharField(max_length=255)),
                ("reason", models.TextField()),
                ("placed_by", models.CharField(max_length=48)),
                ("released_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "ma_hold",
                "indexes": [models.Index(fields=["tenant", "released_at"], name="ma_hold_list")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                "indexes": [
                    models.Index(fields=["tenant", "id"], name="ma_erasure_list"),
                    models.Index(fields=["state"], name="ma_erasure_due"),
                ],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "erasure",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="receipt", to="governance.erasure"
                    ),
                ),
                ("statement", models.JSONField()),
            ],
            options={
                "db_table": "ma_receipt",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_receipt_list")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("request", models.CharField(max_length=64)),
                ("outcome", models.JSONField()),
            ],
            options={
                "db_table": "ma_write_receipt",
                "indexes": [models.Index(fields=["tenant", "created_at"], name="ma_write_receipt_age")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("reader", models.CharField(max_length=48)),
                ("actor", models.JSONField(default=dict)),
                ("query", models.TextField(blank=True)),
                ("scopes", models.JSONField(default=list)),
                ("as_of", models.DateTimeField(null=True)),
                ("hit_count", models.PositiveSmallIntegerField()),
            ],
            options={
                "db_table": "ma_recall",
                "indexes": [models.Index(fields=["tenant", "created_at"], name="ma_recall_time")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("from_groups", models.BooleanField(default=False)),
                ("groups_confirmed_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "member",
                "db_table": "ma_membership",
                "constraints": [models.UniqueConstraint(fields=("tenant", "user"), name="ma_membership_once")],
            },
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_invitation",
                "constraints": [models.UniqueConstraint(fields=("tenant", "email"), name="ma_invitation_once")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_group_rule",
                "constraints": [models.UniqueConstraint(fields=("tenant", "name"), name="ma_group_rule_once")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="keys",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
            ],
            options={
                "verbose_name": "key",
                "db_table": "ma_api_key",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_api_key_list")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                "constraints": [models.UniqueConstraint(fields=("tenant", "name"), name="ma_scope_name")],
            },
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("rules", models.JSONField()),
                ("author", models.CharField(max_length=48)),
            ],
            options={
                "db_table": "ma_policy",
                "constraints": [models.UniqueConstraint(fields=("tenant", "version"), name="ma_policy_version")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_channel",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_channel_list")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_fixture_list")],
            },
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("started_by", models.CharField(max_length=48)),
                ("model", models.CharField(max_length=200)),
                ("policy_version", models.PositiveIntegerField()),
                ("regressions", models.PositiveIntegerField(default=0)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "ma_fixture_run",
                "indexes": [models.Index(fields=["tenant", "created_at"], name="ma_fixture_run_time")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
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
                    "fixture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="governance.fixture"
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_fixture_result",
                "constraints": [models.UniqueConstraint(fields=("run", "fixture"), name="ma_fixture_result_once")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("figures", models.JSONField()),
            ],
            options={
                "db_table": "ma_drift_alert",
                "constraints": [models.UniqueConstraint(fields=("tenant", "kind"), name="ma_drift_alert_once")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_incident",
                "indexes": [
                    models.Index(fields=["tenant", "id"], name="ma_incident_list"),
                    models.Index(fields=["state", "advanced_at"], name="ma_incident_stalled"),
                ],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                "indexes": [
                    models.Index(fields=["state", "run_at"], name="ma_job_due"),
                    models.Index(fields=["tenant", "state", "kind"], name="ma_job_list"),
                ],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("previous", models.CharField(max_length=200)),
                ("force", models.BooleanField(default=False)),
                ("requested_by", models.CharField(max_length=48)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="governance.job"
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_model_change",
                "indexes": [models.Index(fields=["tenant", "state"], name="ma_model_change_state")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("at", models.DateTimeField()),
            ],
            options={
                "db_table": "ma_watermark",
                "constraints": [models.UniqueConstraint(fields=("tenant", "name"), name="ma_watermark_once")],
            },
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entities", to="governance.scope"
                    ),
                ),
                ("name", models.CharField(max_length=400)),
            ],
            options={
                "verbose_name_plural": "entities",
                "db_table": "ma_entity",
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "scope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="profile", to="governance.scope"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                ("due", models.BooleanField(default=False)),
                ("revision", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_profile",
                "indexes": [models.Index(fields=["due", "tenant"], name="ma_profile_due")],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_reflection",
                "indexes": [
                    models.Index(fields=["profile", "version"], name="ma_reflection_version"),
                    models.Index(fields=["tenant", "status"], name="ma_reflection_list"),
                ],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cases", to="governance.scope"
                    ),
                ),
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
            ],
            options={
                "verbose_name": "case",
                "db_table": "ma_case",
                "indexes": [
                    models.Index(fields=["tenant", "status", "queue", "due_at"], name="ma_case_queue"),
                    models.Index(fields=["tenant", "status", "due_at", "id"], name="ma_case_urgent"),
                    models.Index(fields=["flood", "tenant", "status", "id"], name="ma_case_flood"),
                    models.Index(fields=["tenant", "claimed_by"], name="ma_case_claimant"),
                    models.Index(fields=["tenant", "status", "queue", "settled_at"], name="ma_case_settled"),
                    models.Index(fields=["compared", "tenant"], name="ma_case_uncompared"),
                ],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="governance.reviewcase",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_decision",
                "indexes": [models.Index(fields=["tenant", "created_at"], name="ma_decision_time")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="governance.reviewcase"
                    ),
                ),
                ("author", models.CharField(max_length=48)),
                ("text", models.TextField()),
            ],
            options={
                "db_table": "ma_case_comment",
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("action", models.CharField(max_length=24)),
                ("reason", models.TextField(blank=True)),
                ("requested_by", models.CharField(max_length=48)),
                ("undoes", models.UUIDField(null=True)),
                ("case_ids", models.JSONField()),
                ("position", models.PositiveIntegerField(default=0)),
                ("skipped", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name": "bulk decision",
                "db_table": "ma_review_batch",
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("action", models.CharField(max_length=24)),
                ("text", models.TextField()),
            ],
            options={
                "db_table": "ma_canned_reason",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_canned_reason_list")],
            },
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("owner", models.CharField(max_length=48)),
                ("name", models.CharField(max_length=400)),
                (
                    "scope",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.scope"
                    ),
                ),
                ("query", models.JSONField()),
            ],
            options={
                "db_table": "ma_saved_filter",
                "indexes": [models.Index(fields=["tenant", "owner"], name="ma_saved_filter_owner")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="episodes", to="governance.scope"
                    ),
                ),
                ("name", models.CharField(max_length=400)),
                ("key", models.CharField(max_length=64)),
                ("memory_count", models.PositiveIntegerField(default=0)),
                ("message_count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "db_table": "ma_episode",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_episode_list")],
                "constraints": [models.UniqueConstraint(fields=("tenant", "key", "scope"), name="ma_episode_key")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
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
                ("lesson", models.PositiveBigIntegerField(default=0)),
                ("suppressed_until", models.DateTimeField(null=True)),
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
            ],
            options={
                "verbose_name_plural": "memories",
                "db_table": "ma_memory",
                "indexes": [
                    models.Index(fields=["scope", "revision"], name="ma_memory_changes"),
                    models.Index(fields=["tenant", "id"], name="ma_memory_list"),
                    models.Index(
                        fields=["tenant", "created_at", "scope", "status", "last_used_at", "id"], name="ma_memory_time"
                    ),
                    models.Index(fields=["tenant", "status", "valid_to"], name="ma_memory_status"),
                    models.Index(fields=["episode", "position"], name="ma_memory_episode"),
                    models.Index(fields=["tenant", "consolidated", "status", "id"], name="ma_memory_unconsolidated"),
                    models.Index(fields=["suppressed_until"], name="ma_memory_suppressed_until"),
                    models.Index(fields=["tenant", "lesson"], name="ma_memory_lesson"),
                ],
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
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="governance.memory",
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("vector", models.BinaryField()),
            ],
            options={
                "db_table": "ma_embedding",
                "constraints": [models.UniqueConstraint(fields=("memory", "model"), name="ma_embedding_once")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="evidence", to="governance.memory"
                    ),
                ),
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
                (
                    "episode",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="evidence",
                        to="governance.episode",
                    ),
                ),
                ("spans", models.JSONField(default=list)),
                ("batch", models.UUIDField(db_index=True, null=True)),
                ("blocked", models.BooleanField(default=False)),
            ],
            options={
                "db_table": "ma_evidence",
                "indexes": [
                    models.Index(fields=["tenant", "writer", "id"], name="ma_evidence_writer"),
                    models.Index(fields=["tenant", "created_at"], name="ma_evidence_time"),
                ],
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
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="redacted_values",
                        to="governance.memory",
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=64)),
            ],
            options={
                "db_table": "ma_redacted_value",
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="transitions", to="governance.memory"
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_transition",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_transition_list")],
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
                (
                    "recall",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hits",
                        to="governance.recall",
                    ),
                ),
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
                ("rank", models.PositiveSmallIntegerField()),
                ("score", models.FloatField()),
            ],
            options={
                "db_table": "ma_recall_hit",
                "indexes": [models.Index(fields=["memory", "recall"], name="ma_recall_hit_exposure")],
            },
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "recall",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="feedback", to="governance.recall"
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_feedback",
                "indexes": [
                    models.Index(fields=["tenant", "created_at", "outcome"], name="ma_feedback_time"),
                    models.Index(fields=["memory", "reporter", "outcome", "created_at"], name="ma_feedback_votes"),
                ],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "fixture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="expectations",
                        to="governance.fixture",
                    ),
                ),
                ("wanted", models.BooleanField()),
                (
                    "memory",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.memory"
                    ),
                ),
                ("text", models.TextField(blank=True)),
            ],
            options={
                "db_table": "ma_expectation",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_expectation_list")],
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
            ],
            options={
                "db_table": "ma_incident_memory",
                "indexes": [models.Index(fields=["incident", "effect", "id"], name="ma_incident_memory_effect")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="facts", to="governance.memory"
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_fact",
                "indexes": [
                    models.Index(fields=["slot", "single_valued"], name="ma_fact_timeline"),
                    models.Index(fields=["tenant", "id"], name="ma_fact_list"),
                ],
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
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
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
            ],
            options={
                "db_table": "ma_link",
                "constraints": [models.UniqueConstraint(fields=("origin", "target", "kind"), name="ma_link_once")],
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
                    "profile",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="posts", to="governance.profile"
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="governance.memory",
                    ),
                ),
            ],
            options={
                "db_table": "ma_profile_post",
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
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="governance.reviewcase"
                    ),
                ),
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
            name="Message",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid_utils.compat.uuid7, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="governance.episode",
                    ),
                ),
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
            ],
            options={
                "db_table": "ma_message",
                "constraints": [models.UniqueConstraint(fields=("episode", "position"), name="ma_message_position")],
            },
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                (
                    "episode",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="governance.episode"
                    ),
                ),
                ("next_position", models.PositiveIntegerField()),
                ("end_position", models.PositiveIntegerField()),
                ("actor", models.JSONField(default=dict)),
                ("tags", models.JSONField(default=list)),
                ("metadata", models.JSONField(decoder=governance.models.base.CallersJSON, default=dict)),
                ("valid_to", models.DateTimeField(null=True)),
                ("marks", models.JSONField(default=list)),
            ],
            options={
                "db_table": "ma_submission",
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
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
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="governance.job"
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
            ],
            options={
                "db_table": "ma_import",
                "indexes": [models.Index(fields=["tenant", "id"], name="ma_import_list")],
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
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="governance.tenant",
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "scope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.scope"
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="governance.memory"
                    ),
                ),
            ],
            options={
                "db_table": "ma_imported_record",
            },
        ),
        migrations.AddField(
            model_name="fixture",
            name="scopes",
            field=models.ManyToManyField(related_name="+", through="governance.FixtureScope", to="governance.scope"),
        ),
        migrations.AddField(
            model_name="reviewcase",
            name="memories",
            field=models.ManyToManyField(related_name="cases", through="governance.CaseMemory", to="governance.memory"),
        ),
    ]
