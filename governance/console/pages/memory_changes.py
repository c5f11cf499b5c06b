"""The forms behind the buttons of a memory's page."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.access.principals import Can, Principal
from governance.console.kit.days import day_input, day_start
from governance.console.kit.forms import ReasonForm, bound, form_page, typed_text
from governance.console.routing import FORM, page
from governance.errors import Forbidden, Invalid
from governance.inputs import parse
from governance.models import HELD, Memory
from governance.recall.browse import record_view
from governance.review.adjustments import Promotion, promote_by_hand, undo_adjustment
from governance.review.edits import Edit, edit
from governance.review.moves import move
from governance.review.suppression import Suppression, changeable, restore, suppress

_PROPOSED = "Proposed. The original stays in use until the case is approved."


def kind_field() -> forms.ChoiceField:
    choices = [
        ("harmful", "Harmful: hold similar writes from now on"),
        ("stale", "Out of date: let corrections through"),
        ("other", "Something else"),
    ]
    return forms.ChoiceField(label="What is wrong", choices=choices, widget=forms.RadioSelect)


class SuppressForm(ReasonForm):
    field_order = ["kind"]
    kind = kind_field()
    until = forms.DateField(
        label="Bring it back on (optional)",
        required=False,
        widget=day_input(),
        help_text="At the start of that day, in UTC. Left empty, it stays suppressed until someone restores it.",
    )


class PromoteForm(ReasonForm):
    field_order = ["type"]
    type = forms.ChoiceField(
        label="Keep it as",
        choices=[("semantic", "A fact or preference"), ("procedural", "A way to do something")],
        initial="semantic",
        widget=forms.RadioSelect,
    )


class MoveForm(ReasonForm):
    field_order = ["scope"]
    scope = forms.CharField(
        label="New scope",
        max_length=255,
        help_text="From narrowest to widest: user:ID, agent:ID, workflow:ID, project:ID, team:ID, org.",
    )


class EditForm(ReasonForm):
    field_order = ["text", "keep_facts"]
    text = forms.CharField(label="New text", strip=False, widget=forms.Textarea({"rows": 6}))
    keep_facts = forms.BooleanField(label="Its facts still hold", required=False, initial=True)

    def __init__(self, *posted: Any, memory: Memory) -> None:
        super().__init__(*posted)
        self.fields["text"].initial = memory.text
        facts = [fact.statement for fact in memory.facts.all()]
        self.fields["keep_facts"].help_text = "; ".join(facts)
        if not facts:
            del self.fields["keep_facts"]


def _change_page(
    request: HttpRequest,
    principal: Principal,
    memory_id: UUID,
    form_class: Callable[..., forms.Form],
    change: Callable[[dict[str, Any]], Memory],
    **context: Any,
) -> HttpResponse:
    memory = changeable(principal, memory_id)
    record_view(principal, [memory.id])

    def act(data: dict[str, Any]) -> HttpResponse:
        try:
            changed = change(data)
        except Forbidden as refusal:  # of a scope that was typed in
            raise Invalid(str(refusal)) from None
        proposed = changed.status in HELD and changed.id != memory.id
        messages.success(request, _PROPOSED if proposed else context["done"])
        return redirect("memory-detail", changed.id)

    context |= {"memory": memory, "cancel": reverse("memory-detail", args=[memory.id])}
    title = f"{context['submit']} this memory" if "title" not in context else context.pop("title")
    return form_page(request, title, bound(request, form_class), act, template="memories/change.html", **context)


@page("memories/<uuid:memory_id>/suppress/", "memory-suppress", Can.REVIEW, methods=FORM)
def memory_suppress(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        until = data["until"] and day_start(data["until"])
        return suppress(principal, memory_id, parse(Suppression, data | {"until": until}))

    subtitle = "No agent is shown it from the next recall on, and writing it again changes nothing. You can restore it."
    words = {"submit": "Suppress", "done": "Suppressed.", "subtitle": subtitle, "dangerous": True}
    return _change_page(request, principal, memory_id, SuppressForm, change, **words)


@page("memories/<uuid:memory_id>/restore/", "memory-restore", Can.REVIEW, methods=FORM)
def memory_restore(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        return restore(principal, memory_id, data["reason"])

    words = {"submit": "Restore", "done": "Restored.", "subtitle": "It returns to the state that it had before."}
    return _change_page(request, principal, memory_id, ReasonForm, change, **words)


@page("memories/<uuid:memory_id>/promote/", "memory-promote", Can.REVIEW, methods=FORM)
def memory_promote(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        return promote_by_hand(principal, memory_id, parse(Promotion, data))

    words = {"submit": "Promote", "done": "Promoted.", "subtitle": "Working memory expires unless it is promoted."}
    return _change_page(request, principal, memory_id, PromoteForm, change, **words)


@page("memories/<uuid:memory_id>/edit/", "memory-edit", Can.REVIEW, methods=FORM)
def memory_edit(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        return edit(principal, memory_id, parse(Edit, data | {"text": typed_text(data["text"])}))

    subtitle = "Your text becomes a new version, which is redacted and screened like any write. You can undo it."
    words = {"submit": "Save", "title": "Edit this memory", "done": "Edited.", "subtitle": subtitle}
    form = partial(EditForm, memory=changeable(principal, memory_id))
    return _change_page(request, principal, memory_id, form, change, **words)


@page("memories/<uuid:memory_id>/move/", "memory-move", Can.REVIEW, methods=FORM)
def memory_move(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        return move(principal, memory_id, data["scope"], data["reason"])

    subtitle = "A move to a wider scope, or to one that policy guards, waits for approval. Others happen at once."
    return _change_page(
        request, principal, memory_id, MoveForm, change, submit="Move", done="Moved.", subtitle=subtitle
    )


@page("memories/<uuid:memory_id>/undo/", "memory-undo", Can.REVIEW, methods=FORM)
def memory_undo(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    def change(data: dict[str, Any]) -> Memory:
        return undo_adjustment(principal, memory_id, data["reason"])

    words = {"title": "Undo the last promotion, move or edit", "submit": "Undo", "done": "Undone."}
    return _change_page(request, principal, memory_id, ReasonForm, change, **words)
