"""What the isolation test needs to know of each route, and the two tenants that it tries them on."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from django.apps import apps

from governance.discovery import submodules
from tests.cast import Cast

ROLES = ("agent", "reviewer", "admin", "auditor")
USERS, REVIEWERS, ADMINS, AUDITORS = ROLES[:3], ("reviewer", "admin"), ("admin",), ("admin", "auditor")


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


class World:
    """Both tenants get the same scopes and rows. `marker` is in all of one tenant's text."""

    def __init__(self, slug, marker):
        self.cast, self.marker, self.ids = Cast(slug), marker, {}
        for module in sorted(case_modules(), key=lambda module: not module.__name__.endswith(".memories")):
            if hasattr(module, "seed"):
                self.ids |= {name: str(value) for name, value in module.seed(self.cast, marker, self.ids).items()}
        self.callers = {role: getattr(self.cast, role) for role in ROLES}
        self.consoles = {role: self.cast.console(role) for role in ROLES}

    def rows(self):
        models = [model for model in apps.get_app_config("governance").get_models() if hasattr(model, "tenant")]
        return {model: list(model.objects.filter(tenant=self.cast.tenant).order_by("pk").values()) for model in models}


def unknown_ids():
    return defaultdict(lambda: str(uuid4()))
