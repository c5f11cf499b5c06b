"""Who may do what."""

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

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

    USERNAME_FIELD = "email"
    objects = BaseUserManager["User"]()

    class Meta:
        db_table = "ma_user"


class Tenant(Row):
    slug = models.SlugField(max_length=63, unique=True)
    name = models.CharField(max_length=200)
    suspended = models.BooleanField(default=False)
    policy_version = models.PositiveIntegerField(default=1)
    embedding_model = models.CharField(max_length=200)
    # Rises whenever the set of memories marked harmful changes, so that each process knows to reload it.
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

    class Meta:
        db_table = "ma_membership"
        constraints = [models.UniqueConstraint(fields=["tenant", "user"], name="ma_membership_once")]


class ApiKey(Grantee):
    name = models.CharField(max_length=200)
    prefix = models.CharField(max_length=16)
    digest = digest(unique=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="keys")
    max_source = models.CharField(max_length=16, choices=Source, default=Source.USER)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "ma_api_key"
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
