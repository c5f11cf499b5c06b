from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance import limits
from governance.access.principals import Can, Principal
from governance.console.kit.forms import moment_field
from governance.console.pages.incidents import offer_keys
from governance.console.routing import page
from governance.errors import Forbidden, Invalid
from governance.inputs import parse
from governance.models import MemoryType
from governance.review.lab import Answer, Trial, try_recall

_SIGNALS = {
    "vector": "Meaning",
    "text": "Keywords",
    "entity": "Names",
    "fact": "Facts",
    "graph": "Links",
    "wording": "Phrasing",
}
_VISIBLE = 0.0005  # a smaller share would be shown as 0.000


class TrialForm(forms.Form):
    query = forms.CharField(
        label="Question", max_length=limits.TEXT_CHARS, widget=forms.SearchInput({"data-hotkey": "/"})
    )
    scopes = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "All, or user:ana, org"}))
    key = forms.CharField(label="Ask as", required=False, max_length=200, widget=forms.Select)
    as_of = moment_field("As of")
    k = forms.IntegerField(
        label="Results", required=False, min_value=1, max_value=limits.K, widget=forms.NumberInput({"placeholder": 10})
    )
    token_budget = forms.IntegerField(required=False, min_value=1, widget=forms.NumberInput({"placeholder": 2000}))
    types = forms.ChoiceField(label="Type", required=False, choices=[("", "Any"), *MemoryType.choices])
    tags = forms.CharField(required=False)
    memory = forms.UUIDField(
        label="Why not this memory?", required=False, widget=forms.TextInput({"placeholder": "Its id"})
    )

    def trial(self) -> Trial:
        given = {field: value for field, value in self.cleaned_data.items() if value}
        for field in {"scopes", "tags", "types"} & set(given):
            given[field] = [part.strip() for part in given[field].split(",") if part.strip()]
        return parse(Trial, given)


@page("lab/", "recall-lab", Can.REVIEW)
def recall_lab(request: HttpRequest, principal: Principal) -> HttpResponse:
    form = TrialForm(request.GET) if request.GET.get("query") else TrialForm(initial=request.GET.dict())
    offer_keys(form, principal, "Myself")
    context = {
        "title": "Recall lab",
        "subtitle": "Ask as an agent would. No agent is shown anything, and no memory counts as used.",
        "form": form,
    }
    if form.is_valid():
        try:
            context |= _drawn(try_recall(principal, form.trial()))
        except (Invalid, Forbidden) as refusal:
            form.add_error(None, str(refusal))
    return render(request, "lab/lab.html", context)


def _drawn(answer: Answer) -> dict[str, Any]:
    scoring = answer.verdict.scoring if answer.verdict else None
    shares = [hit["evidence"] for hit in answer.hits + answer.near_misses] + ([scoring.evidence] if scoring else [])
    top = max((abs(share) for each in shares for share in each.values()), default=0) or 1
    expected = [answer.verdict.memory.id] if answer.verdict else [hit["id"] for hit in answer.hits[:1]]
    return {
        "answer": answer,
        "hits": [hit | {"bars": _bars(hit["evidence"], top)} for hit in answer.hits],
        "near_misses": [hit | {"bars": _bars(hit["evidence"], top)} for hit in answer.near_misses],
        "verdict_bars": _bars(scoring.evidence, top) if scoring else None,
        "fixture": urlencode({"query": answer.query, "scope": answer.scopes, "expect": expected}, doseq=True),
    }


def _bars(evidence: Mapping[str, float], top: float) -> list[dict[str, Any]]:
    """On one scale for the whole answer, largest first."""
    return [
        {"label": _SIGNALS.get(signal, signal.capitalize()), "share": share, "length": f"{abs(share) / top:.3f}"}
        for signal, share in sorted(evidence.items(), key=lambda pair: -pair[1])
        if abs(share) >= _VISIBLE
    ]
