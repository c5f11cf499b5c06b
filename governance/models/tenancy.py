"""Who may do what."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from governance.models.base import Row, TenantRow, digest, principal_ref
from governance.models.memories import Source


class Role(models.TextChoices):
    AGENT = "agent"
    REVIEWER = "reviewer"
    ADMIN = "admin"
    AUDITOR = "auditor"


class ScopeKind(models.TextChoices):
    """From narrowest to widest."""

    USER = "user"
    AGENT = "agent"
    WORKFLOW = "workflow"
    PROJECT = "project"
    TEAM = "team"
    ORG = "org"


class User(AbstractBaseUser, Row):
    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    is_operator = models.BooleanField(default=False)
    operator_token = digest(null=True, unique=True)
    # Made from an invitation link, which proves nothing about the address: whoever sent it could have used it.
    self_declared = models.BooleanField(default=False)

    USERNAME_FIELD = "email"
    objects = BaseUserManager["User"]()

    class Meta:
        db_table = "ma_user"


class Tenant(Row):
    slug = models.SlugField(max_length=63, unique=True)
    name = models.CharField(max_length=200)
    suspended = models.BooleanField(default=False)
    deleted_at = models.DateTimeField(null=True)  # the row stays, so that its audit chain still verifies
    requires_totp = models.BooleanField(default=False)
    policy_version = models.PositiveIntegerField(default=1)
    # The last version whose redaction a rescan has applied to all that is stored.
    redacted_through = models.PositiveIntegerField(default=1)
    embedding_model = models.CharField(max_length=200)
    # Counts changes of memories' verdicts, so that each process can follow what reviewers taught the screen.
    lessons = models.PositiveBigIntegerField(default=0)

    class Meta:
        db_table = "ma_tenant"

    def __str__(self) -> str:
        return self.name


class Grantee(TenantRow):
    """A role, and the scope patterns that it applies to."""

    role = models.CharField(max_length=16, choices=Role)
    read = models.JSONField(default=list)
    write = models.JSONField(default=list)

    class Meta:
        abstract = True


class Membership(Grantee):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    from_groups = models.BooleanField(default=False)  # follows the identity provider's groups
    groups_confirmed_at = models.DateTimeField(null=True)  # at their last single sign-on

    class Meta:
        db_table = "ma_membership"
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="ma_membership_once")]


class Invitation(Grantee):
    """Deleted once it is accepted or withdrawn."""

    email = models.EmailField()
    digest = digest(unique=True)
    invited_by = principal_ref()
    founding = models.BooleanField(default=False)  # an operator's, for the first admin of an unused tenant
    expires_at = models.DateTimeField()

    class Meta:
        db_table = "ma_invitation"
        constraints = [models.UniqueConstraint(fields=["tenant", "email"], name="ma_invitation_once")]


class GroupRule(Grantee):
    """What the people in one of the identity provider's groups get."""

    name = models.CharField(max_length=200)

    class Meta:
        db_table = "ma_group_rule"
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="ma_group_rule_once")]


class ApiKey(Grantee):
    name = models.CharField(max_length=200)
    prefix = models.CharField(max_length=16)
    digest = digest(unique=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="keys")
    max_source = models.CharField(max_length=16, choices=Source, default=Source.USER)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    successor = models.UUIDField(null=True)  # the key that it was rotated into

    class Meta:
        db_table = "ma_api_key"
        verbose_name = "key"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_api_key_list")]

    def __str__(self) -> str:
        return self.name


class Scope(TenantRow):
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=16, choices=ScopeKind)
    # Raised by every change to the scope's memories. That locks the row, so revisions commit in order.
    revision = models.PositiveBigIntegerField(default=0)
    # Raised when rows are removed, which an index that follows revisions would not notice.
    epoch = models.PositiveIntegerField(default=0)

    class Meta:
        db_table = "ma_scope"
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="ma_scope_name")]

    def __str__(self) -> str:
        return self.name


class PolicyVersion(TenantRow):
    version = models.PositiveIntegerField()
    rules = models.JSONField()
    author = principal_ref()

    class Meta:
        db_table = "ma_policy"
        constraints = [models.UniqueConstraint(fields=["tenant", "version"], name="ma_policy_version")]


class ChannelKind(models.TextChoices):
    EMAIL = "email"
    WEBHOOK = "webhook"


class Channel(TenantRow):
    """Where news of new and overdue cases goes."""

    kind = models.CharField(max_length=16, choices=ChannelKind)
    label = models.CharField(max_length=300)  # the e-mail address, or the webhook's host
    target = models.TextField()  # encrypted, since a webhook's URL often holds a token
    secret = models.TextField(blank=True)  # encrypted
    queues = models.JSONField(default=list)
    told_until = models.DateTimeField(default=timezone.now)
    telling_until = models.DateTimeField(null=True)  # set while a message waits for a retry
    next_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # in a row
    last_sent_at = models.DateTimeField(null=True)
    last_failed_at = models.DateTimeField(null=True)
    last_failure = models.CharField(max_length=400, blank=True)

    class Meta:
        db_table = "ma_channel"
        indexes = [models.Index(fields=["tenant", "id"], name="ma_channel_list")]
