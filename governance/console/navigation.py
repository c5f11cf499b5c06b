"""The sidebar, which shows each person the pages that their role may open."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from governance.access.principals import Principal
from governance.console.routing import PAGES
from governance.console.session import memberships_of, principal_of

# Each item is a label, a URL name and an icon.
_SECTIONS = {
    "Review": [
        ("Overview", "overview", "overview"),
        ("Queues", "case-list", "review"),
        ("Incidents", "incident-list", "incidents"),
        ("Quality", "quality", "quality"),
        ("Report", "review-report", "report"),
    ],
    "Memory": [
        ("Memories", "memory-list", "memories"),
        ("Episodes", "episode-list", "episodes"),
        ("Entities", "entity-list", "entities"),
        ("Facts", "fact-list", "facts"),
        ("Profiles", "profile-list", "profiles"),
    ],
    "Use": [
        ("Recalls", "recall-list", "audit"),
        ("Feedback", "feedback-list", "bell"),
        ("Recall lab", "recall-lab", "lab"),
    ],
    "Admin": [
        ("Connect an agent", "connect", "connect"),
        ("Members", "member-list", "members"),
        ("Keys", "key-list", "keys"),
        ("Scopes", "scope-list", "scopes"),
        ("Policy", "policy", "policy"),
        ("Import and export", "transfer", "transfer"),
        ("Jobs", "job-list", "jobs"),
        ("Settings", "tenant-settings", "settings"),
    ],
    "Compliance": [
        ("Audit log", "audit-list", "audit"),
        ("Erasure", "erasure-list", "erasure"),
        ("Legal holds", "hold-list", "holds"),
    ],
}

_url = cache(reverse)


def sections(principal: Principal, current_path: str) -> list[dict[str, Any]]:
    shown = {
        title: [
            {"label": label, "url": _url(name), "icon": icon, "active": current_path.startswith(_url(name))}
            for label, name, icon in items
            if any(map(principal.can, PAGES[name].needs))
        ]
        for title, items in _SECTIONS.items()
    }
    return [{"title": title, "items": items} for title, items in shown.items() if items]


def shell(request: HttpRequest) -> dict[str, Any]:
    """The context of base.html."""
    principal = principal_of(request) if hasattr(request, "user") else None
    if principal is None:
        return {}
    return {
        "principal": principal,
        "memberships": memberships_of(request),
        "navigation": sections(principal, request.path),
    }
