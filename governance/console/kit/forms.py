"""Form pages."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance import limits
from governance.console.routing import note_refusal
from governance.errors import Conflict, Invalid, TooLarge


class LinesField(forms.CharField):
    """A list, typed one item on each line."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def typed_text(posted: str) -> str:
    """Browsers send each line break of a text area as CRLF."""
    return posted.replace("\r\n", "\n")


def reason_field(label: str = "Reason", **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limits.REASON_CHARS, widget=forms.Textarea({"rows": 2}), **options)


def moment_field(label: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"})
    return forms.DateTimeField(label=f"{label} (UTC)", required=False, widget=widget)


class ReasonForm(forms.Form):
    reason = reason_field()


def bound(request: HttpRequest, form_class: Callable[..., forms.Form], **options: Any) -> Any:
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    return form_class(*posted, **options)


def form_page(
    request: HttpRequest,
    title: str,
    form: forms.Form,
    act: Callable[[dict[str, Any]], HttpResponse],
    *,
    template: str = "kit/form.html",
    **context: Any,
) -> HttpResponse:
    """Show a form, or `act` on its cleaned data. A refusal is shown on the form, with what was typed kept."""
    if form.is_valid():
        try:
            return act(form.cleaned_data)
        except (Invalid, Conflict, TooLarge) as refusal:
            note_refusal(request, refusal)
            form.add_error(None, str(refusal))
    return render(request, template, {"title": title, "form": form, **context}, status=422 if form.errors else 200)
