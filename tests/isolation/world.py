"""What the isolation test needs to know of each route, and the two tenants that it tries them on."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import product
from uuid import uuid4
from zipfile import ZipFile

from django.apps import apps
from django.db import transaction

from governance.discovery import submodules
from governance.models import (
    BLOCKED,
    CaseComment,
    Decision,
    Episode,
    Fact,
    Fixture,
    Membership,
    Memory,
    Message,
    Recall,
    Tenant,
    Transition,
)
from governance.models.prepared import prepared
from tests.cast import Cast

ROLES = ("agent", "reviewer", "admin", "auditor")
USERS, REVIEWERS, ADMINS, AUDITORS = ROLES[:3], ("reviewer", "admin"), ("admin",), ("admin", "auditor")
# No seeded row is in team:elsewhere.
NARROW = {
    "elsewhere": {"read": ["team:elsewhere"], "write": ["team:elsewhere"]},
    "reading": {"read": ["*"], "write": ["team:elsewhere"]},
}
# The tables whose rows belong to a scope, and the columns there that hold what was said.
IN_SCOPES = [
    *("Memory", "Evidence", "Fact", "Link", "Episode", "Message", "Transition", "ReviewCase", "Decision"),
    *("Profile", "Reflection", "Fixture", "IncidentMemory", "Hold", "Erasure"),
]
_TEXTS = [
    (Memory, "text"),
    (Message, "content"),
    (Fact, "object"),
    (Episode, "name"),
    (Recall, "query"),
    (Fixture, "query"),
    (Transition, "reason"),
    (Decision, "reason"),
    (CaseComment, "text"),
]


@dataclass(frozen=True)
class Scoped:
    """A route that acts within a tenant, and the roles that may use it.

    Each function takes the ids that the `seed` functions made. Path parameters are the ids of the same name,
    unless `path` gives others.
    """

    roles: tuple
    body: Callable = lambda ids: None
    query: Callable = lambda ids: {}
    path: Callable = lambda ids: {}


@dataclass(frozen=True)
class Exempt:
    """A route that serves no tenant's data to its members."""

    reason: str


def case_modules():
    return submodules("tests.isolation.cases")


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def readable(response):
    """All that came back, archives unpacked."""
    content = b"".join(response.streaming_content) if response.streaming else response.content
    if content.startswith(b"PK"):
        with ZipFile(BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace") + str(response.headers)


def _rows_of(model):
    """A function from a tenant's id to its rows, which may be its own through a parent."""
    parents = [f"{field.name}__tenant" for field in model._meta.fields if hasattr(field.related_model, "tenant")]
    path = "id" if model is Tenant else "tenant" if hasattr(model, "tenant") else next(iter(parents), None)
    return path and prepared(lambda tenant_id: model.objects.filter(**{path: tenant_id}).order_by("pk").values_list())


_TABLES = {
    model.__name__: rows for model in apps.get_app_config("governance").get_models() if (rows := _rows_of(model))
}


class World:
    """Both tenants get the same scopes and rows. `marker` is in all of one tenant's text.

    A caller or console is named by its role and then, if they are narrow, its grants.
    """

    def __init__(self, slug, marker):
        self.cast, self.marker, self.ids = Cast(slug), marker, {}
        for module in sorted(case_modules(), key=lambda module: not module.__name__.endswith(".memories")):
            if hasattr(module, "seed"):
                self.ids |= {name: str(value) for name, value in module.seed(self.cast, marker, self.ids).items()}
        self.callers = {role: getattr(self.cast, role) for role in ROLES}
        self.consoles = {role: self.cast.console(role) for role in ROLES}
        for role, (name, grants) in product(USERS, NARROW.items()):
            self.callers[f"{role} {name}"] = self.cast.key(role, **grants)
            self.consoles[f"{role} {name}"] = self.cast.console(role, f"{role}.{name}")
            Membership.objects.filter(id=self.cast.member(role, f"{role}.{name}").id).update(**grants)
        self.seeded = self.rows()
        self.scoped_texts = {text for model, field in _TEXTS for text in self._marked(model.objects, field)}
        self.withheld_texts = self._marked(Memory.objects.filter(status__in=BLOCKED), "text")

    def rows(self, tables=_TABLES):
        return {name: _TABLES[name](self.cast.tenant.id) for name in tables}

    def changed(self, tables=_TABLES):
        return [name for name, rows in self.rows(tables).items() if rows != self.seeded[name]]

    def traces_in(self, text):
        return [each for each in (self.marker, str(self.cast.tenant.id), *self.ids.values()) if each in text]

    def _marked(self, rows, field):
        """As far as the marker, since a page may cut a text short. The bare marker also names keys and people."""
        texts = rows.filter(tenant=self.cast.tenant).values_list(field, flat=True)
        return {text[: text.index(self.marker)][-20:] + self.marker for text in texts if f" {self.marker}" in text}


def unknown_ids():
    return defaultdict(lambda: str(uuid4()))
