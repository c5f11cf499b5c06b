"""Periods of whole days in UTC, the last day included."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet


def day_start(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def day_end(day: date) -> datetime:
    return day_start(min(day, date.max - timedelta(days=1))) + timedelta(days=1)


def whole_days(since: date | None, until: date | None) -> dict[str, datetime | None]:
    return {"since": day_start(since) if since else None, "until": day_end(until) if until else None}


def day_input() -> forms.DateInput:
    return forms.DateInput({"type": "date"})


def period(field: str = "created_at") -> tuple[django_filters.DateFilter, django_filters.DateFilter]:
    """For `since, until = period()` in a FilterSet. Compares moments, so the column's index is used."""

    def since(rows: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return rows.filter(**{f"{field}__gte": day_start(day)})

    def until(rows: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return rows.filter(**{f"{field}__lt": day_end(day)})

    return (
        django_filters.DateFilter(label="From", method=since, widget=day_input()),
        django_filters.DateFilter(label="Through", method=until, widget=day_input()),
    )
