"""Sending a memory to review by hand."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.console.kit.forms import bound, form_page, reason_field
from governance.console.routing import FORM, page
from governance.errors import Invalid
from governance.inputs import parse
from governance.recall.browse import record_view
from governance.review.flags import Flag, flag, possible_partners

_KINDS = [
    ("doubtful", "It may be wrong or out of date"),
    ("harmful", "It may be harmful"),
    ("conflict", "It contradicts another memory"),
    ("duplicate", "It repeats another memory"),
]


class FlagForm(forms.Form):
    kind = forms.ChoiceField(label="What is the matter?", choices=_KINDS, widget=forms.RadioSelect, initial="doubtful")
    other = forms.UUIDField(required=False)
    reason = reason_field(help_text="Shown to whoever decides the case.")


@page("queues/flag/<uuid:memory_id>/", "flag-memory", Can.REVIEW, methods=FORM)
def flag_memory(request: HttpRequest, principal: Principal, memory_id: UUID) -> HttpResponse:
    memory = gate.memory(principal, memory_id)
    words = request.GET.get("q", "")[:200].replace("\0", "")
    partners = possible_partners(principal, memory, words)
    record_view(principal, [memory.id, *(each.id for each in partners)])

    def act(data: dict[str, Any]) -> HttpResponse:
        is_pair = data["kind"] in ("conflict", "duplicate")
        if is_pair and not data["other"]:
            raise Invalid("Choose the other memory.")
        memory_ids = [memory.id, data["other"]] if is_pair else [memory.id]
        case = flag(principal, parse(Flag, {"kind": data["kind"], "memory_ids": memory_ids, "reason": data["reason"]}))
        return redirect("case-detail", case.id)

    context: dict[str, Any] = {"template": "reviews/flag.html", "memory": memory, "partners": partners}
    return form_page(request, "Flag for review", bound(request, FlagForm), act, **context)
