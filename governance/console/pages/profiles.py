from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_filters import FilterSet

from governance import limits
from governance.access import gate
from governance.access.principals import Can, Principal, labels
from governance.audit.record import record
from governance.console.kit.forms import ReasonForm, bound, form_page
from governance.console.kit.lists import Linked, Shown, Table, choice_filter, link, list_page, search_filter
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import FORM, page
from governance.errors import NotFound
from governance.evolution.profiles import decisions, versions
from governance.evolution.profiles.drafting import DraftRequest, draft_post
from governance.inputs import parse
from governance.models import Memory, Reflection, ReflectionStatus, Status
from governance.recall.browse import record_view
from governance.recall.profile import Traits, standing

TRAIT_LABELS = {
    "voice": "Voice",
    "tone": "Tone",
    "sentence_length": "Words in a sentence",
    "post_length": "Words in a post",
    "habit": "Habit",
    "phrase": "Signature phrase",
    "never": "Never uses",
}
_KINDS = {
    "seed": "First version",
    "reflection": "Change after new posts",
    "rework": "Change after a post was withdrawn",
    "rollback": "Rollback",
}


class ProfileTable(Table):
    scope = Linked("profile-detail", "User", name)
    version = Shown(lambda version: str(version or "None yet"), "Version")
    waiting = Shown(lambda change_id: link("reflection-detail", change_id, "Review the change"), "To approve")
    created_at = Shown(when, "First post")


class ProfileFilters(FilterSet):
    q = search_filter("User", field_name="scope__name", lookup_expr="icontains")
    waiting = choice_filter([("yes", "Waiting for approval")], "Changes", method="with_pending")

    def with_pending(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return rows.filter(waiting__isnull=False)


class HistoryTable(Table):
    kind = Linked("reflection-detail", "Change", lambda shown: _KINDS[shown.lower()])
    version = Shown(str, "Version")
    status = Shown(badge, "Status")
    created_at = Shown(when, "When")


class DraftForm(forms.Form):
    topic = forms.CharField(max_length=limits.REASON_CHARS)
    platform = forms.CharField(max_length=limits.NAME_CHARS, help_text="As the posts name it, such as linkedin.")


@page("profiles/", "profile-list", Can.REVIEW)
def profile_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    pending = Reflection.objects.filter(profile=OuterRef("id"), status=ReflectionStatus.PENDING)
    waiting_first = F("waiting").asc(nulls_last=True)
    return list_page(
        request,
        "Profiles",
        ProfileTable,
        decisions.visible_profiles(principal)
        .annotate(waiting=Subquery(pending.values("id")[:1]))
        .order_by(waiting_first, "-id"),
        filters=ProfileFilters,
        subtitle="How each user writes, learned from their posts.",
        empty="No profiles yet. One is made once a user has five posts: episodic memories tagged “post”.",
    )


@page("profiles/<uuid:profile_id>/", "profile-detail", Can.REVIEW)
def profile_detail(request: HttpRequest, principal: Principal, profile_id: UUID) -> HttpResponse:
    profile = gate.one(decisions.visible_profiles(principal), profile_id)
    record(principal, "profile.viewed", profile.id, version=profile.version)
    return list_page(
        request,
        "Profile",
        HistoryTable,
        profile.reflections.order_by("-id"),
        empty="Nothing yet. The first version is made from five posts.",
        template="profiles/detail.html",
        profile=profile,
        traits=_trait_rows(principal, standing(versions.traits_at(profile, profile.version))),
        pending=profile.reflections.filter(status=ReflectionStatus.PENDING).first(),
    )


@page("profiles/changes/<uuid:reflection_id>/", "reflection-detail", Can.REVIEW, methods=FORM)
def reflection_detail(request: HttpRequest, principal: Principal, reflection_id: UUID) -> HttpResponse:
    reflection = gate.one(decisions.visible_reflections(principal), reflection_id)

    def act(cleaned: dict[str, Any]) -> HttpResponse:
        action = request.POST.get("action")
        if action == "rollback":
            decisions.roll_back(principal, reflection.id, cleaned["reason"])
            messages.success(request, f"Rolled back to the traits of version {reflection.version}.")
        else:
            decided = decisions.decide(
                principal, reflection.id, parse(decisions.ReflectionDecision, {"action": action, **cleaned})
            )
            messages.success(request, f"The change was {decided.status}.")
        return redirect("profile-detail", reflection.profile_id)

    changes = decisions.show_reflections(principal, [reflection])[0]["changes"]
    return form_page(
        request,
        _KINDS[reflection.kind],
        bound(request, ReasonForm),
        act,
        template="profiles/reflection.html",
        reflection=reflection,
        changes=_labelled(principal, changes),
        prompted_by=list(_posts(principal, reflection.posts).values()),
        decided_by=labels(principal.tenant, [reflection.decided_by])[reflection.decided_by],
    )


@page("profiles/<uuid:profile_id>/draft/", "profile-draft", Can.REVIEW, methods=FORM)
def profile_draft(request: HttpRequest, principal: Principal, profile_id: UUID) -> HttpResponse:
    profile = gate.one(decisions.visible_profiles(principal), profile_id)
    form = bound(request, DraftForm)
    context = {"profile": profile, "submit": "Draft", "cancel": reverse("profile-detail", args=[profile.id])}

    def act(cleaned: dict[str, Any]) -> HttpResponse:
        result = None
        try:
            result = draft_post(principal, parse(DraftRequest, {"scope": profile.scope.name, **cleaned}))
        except NotFound as refusal:
            form.add_error(None, str(refusal))
        return render(
            request, "profiles/draft.html", {"title": "Draft a post", "form": form, "result": result} | context
        )

    return form_page(request, "Draft a post", form, act, template="profiles/draft.html", **context)


def _trait_rows(principal: Principal, traits: Traits) -> list[dict[str, Any]]:
    return _labelled(principal, [{"trait": key, **trait} for key, trait in sorted(traits.items())])


def _labelled(principal: Principal, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows that name a trait and cite posts, in reading order, with a label and those posts."""
    posts = _posts(principal, {post for row in rows for post in row["posts"]})
    return [
        row | {"label": label, "posts": [posts[post] for post in row["posts"] if post in posts]}
        for group, label in TRAIT_LABELS.items()
        for row in rows
        if row["trait"].partition(":")[0] == group
    ]


def _posts(principal: Principal, ids: Iterable[str]) -> dict[str, Memory]:
    posts = list(gate.memories(principal).filter(id__in=list(ids)).exclude(status=Status.ERASED))
    record_view(principal, [post.id for post in posts])
    return {str(post.id): post for post in posts}
