"""The rules that let one set of models run on Oracle, which Django's own checks let through."""

import pytest
from django.apps import apps
from django.db import NotSupportedError, models
from django.db.models import Count

from governance.models import Memory
from tests.oracle.shadow import oracle_statements

MODELS = list(apps.get_app_config("governance").get_models(include_auto_created=True))
LARGE_OBJECTS = (models.TextField, models.JSONField, models.BinaryField)
UNUSABLE_NAMES = {"date", "timestamp", "number", "float", "user", "uid", "level", "size", "comment", "session", "rowid"}
MOST_KEY_BYTES = 6_398


def keys_of(model):
    """The fields of each index, and whether it is unique."""
    meta = model._meta
    for field in meta.concrete_fields:
        if field.unique or field.db_index:
            yield (field,), field.unique
    for key in [*meta.indexes, *meta.constraints]:
        names = [name.lstrip("-") for name in getattr(key, "fields", ())]
        yield tuple(map(meta.get_field, names)), isinstance(key, models.UniqueConstraint)
    if meta.is_composite_pk:
        yield tuple(meta.pk_fields), True
    for names in meta.unique_together:
        yield tuple(map(meta.get_field, names)), True


def breaches(model):
    meta = model._meta
    if meta.auto_field:
        yield "its key is made by the database, so a bulk insert would not return it"
    declared = [*meta.indexes, *meta.constraints]
    for name in [meta.db_table, *(field.column for field in meta.concrete_fields), *(key.name for key in declared)]:
        if len(name) > 30 or name in UNUSABLE_NAMES:
            yield f"the name {name} is too long, or reserved"
    for field in meta.concrete_fields:
        if isinstance(field, models.CharField) and not 0 < (field.max_length or 0) <= 2_000:
            yield f"{field.name} does not fit an NVARCHAR2"
    for key in declared:
        partial = getattr(key, "fields", None) and (key.condition or key.include)
        if partial or getattr(key, "nulls_distinct", None) is not None:
            yield f"{key.name} would be left out"
    keys = [key for key in keys_of(model) if key[0]]
    for fields, unique in keys:
        names = [field.name for field in fields]
        if any(isinstance(field, LARGE_OBJECTS) for field in fields):
            yield f"{names} indexes a LOB"
        if sum(2 * (field.max_length or 16) for field in fields) > MOST_KEY_BYTES:
            yield f"{names} is too wide for an index"
        if unique and len(fields) > 1 and any(field.null or field.blank for field in fields):
            yield f"{names} is unique with a part that may be empty"
        if [other for other, _ in keys].count(fields) > 1:
            yield f"{names} is indexed twice"


def test_every_model_keeps_the_rules():
    assert len(MODELS) > 20
    found = [f"{model.__name__}: {breach}" for model in MODELS for breach in breaches(model)]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "queryset",
    [
        Memory.objects.distinct(),
        Memory.objects.order_by("text"),
        Memory.objects.annotate(Count("facts")),
        Memory.objects.filter(text__contains="x"),
        Memory.objects.filter(id__in=Memory.objects.filter(text="x").values("id")),
        Memory.objects.filter(tags__contains=["x"]),
        Memory.objects.select_for_update()[:1],
    ],
)
def test_the_shadow_compiler_catches_what_oracle_refuses(queryset):
    with pytest.raises(NotSupportedError):
        oracle_statements(queryset.query)
