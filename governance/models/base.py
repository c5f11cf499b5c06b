import json
from typing import Any

from django.db import models
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan
from django.utils import timezone
from uuid_utils.compat import uuid7

TenantId = Any  # a UUID, or an OuterRef to one, which the ORM's type stubs do not allow for


class Row(models.Model):
    """Ids are made in Python, so bulk inserts work on every database, and they sort by time."""

    id = models.UUIDField(primary_key=True, default=uuid7, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.id)


class TenantRow(Row):
    # Each table indexes the tenant together with what it is listed by.
    tenant = models.ForeignKey("governance.Tenant", models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class CallersJSON(json.JSONDecoder):
    """PostgreSQL writes 1e30 out in full. Read as a whole number, it would be too long to answer with."""

    def __init__(self) -> None:
        super().__init__(parse_int=lambda digits: int(digits) if -(2**63) <= int(digits) < 2**64 else float(digits))


def principal_ref(**options: Any) -> "models.CharField[str, str]":
    """Who did something: `key:ID`, `user:ID`, `operator` or `system`."""
    return models.CharField(max_length=48, **options)


def digest(**options: Any) -> "models.CharField[Any, Any]":
    return models.CharField(max_length=64, **options)


def is_filled(name: str) -> models.Q:
    """A long text that is not empty. Oracle cannot compare one with a value."""
    return models.Q(GreaterThan(Length(name), 0))
