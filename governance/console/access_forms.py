"""Fields that the pages for members, groups and keys share."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

from governance.access.grants import check_pattern
from governance.console.kit.forms import LinesField
from governance.console.kit.text import name

PERSON_ROLES = {
    "reviewer": "Reviewer: reads memories, decides cases and runs incidents",
    "admin": "Admin: also manages members, keys, policy and erasure",
    "auditor": "Auditor: reads the audit log and access lists, but no memories",
}
PATTERN_HELP = "One on each line: a scope such as team:support, a kind such as user:*, or * for all."
_PATTERNS_SHOWN = 4


class PatternsField(LinesField):
    def clean(self, value: Any) -> list[str]:
        patterns = super().clean(value)
        for pattern in patterns:
            try:
                check_pattern(pattern)
            except ValueError as error:
                raise forms.ValidationError(f"“{pattern[:60]}” {error}.") from None
        return list(dict.fromkeys(patterns))


class AccessForm(forms.Form):
    role = forms.ChoiceField(choices=PERSON_ROLES, initial="reviewer", widget=forms.RadioSelect)
    scopes = PatternsField(initial=["*"], help_text=PATTERN_HELP)


def patterns(granted: list[str], most: int = _PATTERNS_SHOWN) -> SafeString:
    if "*" in granted or not granted:
        return mark_safe("All scopes" if granted else "None")
    shown = [name(each) for each in granted[:most]]
    more = [f"and {len(granted) - most} more"] if len(granted) > most else []
    return format_html_join(mark_safe("<br>"), "{}", ([each] for each in (*shown, *more)))


def shown_once(request: HttpRequest, title: str, secret: str, *, advice: str, back: str) -> HttpResponse:
    """The answer to the POST itself, so that the secret is in no URL and no session."""
    return render(request, "kit/secret.html", {"title": title, "secret": secret, "advice": advice, "back": back})
