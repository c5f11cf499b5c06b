from contextlib import suppress
from copy import copy
from itertools import count
from random import Random
from uuid import UUID

import pytest
import time_machine
from django.apps import apps
from django.db import IntegrityError, connection, models, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.models import AuditEvent, Checkpoint, Expectation, ReviewCase, Tenant
from tests.console.every_page import page_names, url_of
from tests.isolation.world import World

_OFFSETS, _CHANCE = count(100, 10), Random(0)
# Opening the pages adds events. A fixture has at most 40 expectations, and each unmet one is a search of its own.
_NEVER_COPIED = (Tenant, AuditEvent, Checkpoint, Expectation)


def twin_of(row, twins):
    """A copy with its own id and unique values, which points at the twins of its parents where there are any."""
    twin, meta = copy(row), row._meta
    unique = {name for constraint in meta.constraints for name in getattr(constraint, "fields", ())}
    for field in meta.concrete_fields:
        value = getattr(row, field.attname)
        if field.is_relation:
            setattr(twin, field.attname, twins.get(value, value))
        elif field.primary_key:
            twin.pk = twins.get(value) or field.get_default()
        elif value and (field.unique or field.name in unique) and isinstance(field, models.CharField):
            setattr(twin, field.name, f"{value[:-8]}{_CHANCE.randbytes(4).hex()}")
        elif value and field.name in unique and isinstance(field, models.IntegerField):
            setattr(twin, field.name, value + next(_OFFSETS))
    return twin


def multiply(rows):
    """Lists get whole new families of rows, and each row gets more children."""
    twins = {row.pk: UUID(bytes=_CHANCE.randbytes(16)) for row in rows if isinstance(row._meta.pk, models.UUIDField)}
    copies = [twin_of(row, twins) for row in rows]
    for row in rows:
        parents = [getattr(row, field.attname) for field in row._meta.concrete_fields if field.is_relation]
        copies += [twin_of(row, {parent: twins[parent]}) for parent in parents if parent in twins] + [twin_of(row, {})]
    for twin in copies:
        with suppress(IntegrityError), transaction.atomic():  # some children come only one to a parent
            type(twin).objects.bulk_create([twin])


@pytest.fixture
def world(db):
    return World("acme", "marker")


@pytest.fixture
def still_clock(world):
    """Some pages write only when a lease or a note of the last use has aged."""
    with time_machine.travel(timezone.now(), tick=False):
        yield


def test_every_list_sorts_by_the_columns_that_offer_it_and_ignores_the_others(world):
    admin, offered = world.consoles["admin"], 0
    for url in (url_of(name, world.ids) for name in page_names() if name.endswith("-list")):
        table = admin.get(url).context.get("table")
        for column in table.columns if table else ():
            if column.orderable:
                offered += 1
                assert admin.get(f"{url}&sort=-{column.name}").context["table"].order_by == (f"-{column.name}",)
    assert offered > 5
    assert admin.get("/keys/?sort=state").status_code == 200


def test_no_page_makes_more_queries_for_more_rows(world, still_clock):
    admin, urls = world.consoles["admin"], [url_of(name, world.ids) for name in page_names()]

    def open_all():
        queries, rows = {}, {}
        for url in urls:
            ReviewCase.objects.update(claimed_by="", claimed_until=None)  # keeping a claim is cheaper than taking one
            with CaptureQueriesContext(connection) as made:
                response = admin.get(url)
            assert response.status_code in (200, 302), url
            queries[url] = len(made)
            if response.context and "page_number" in response.context:
                rows[url] = response.context["total"]
        return queries, rows

    tables = [model for model in apps.get_app_config("governance").get_models() if model not in _NEVER_COPIED]
    originals = [row for model in tables for row in model.objects.all()]
    multiply(originals)  # first too, so that no query is skipped for want of a row
    few_queries, few_rows = open_all()
    multiply(originals)
    queries, rows = open_all()

    assert len(rows) > 20
    grown = [url for url in rows if rows[url] > few_rows[url]]
    assert grown == [url for url in rows if few_rows[url]]
    counting = 1  # a list with a second page counts its rows
    assert {url: (few_queries[url], made) for url, made in queries.items() if made > few_queries[url] + counting} == {}
