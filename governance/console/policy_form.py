"""The policy as a form. A field named `a.b` is the key `b` of the setting `a`."""

from collections.abc import Iterable
from typing import Any

from django import forms

from governance.access.policy import Policy
from governance.console.kit.forms import LinesField
from governance.formation.screen import STRICTNESS
from governance.inputs import parse
from governance.lifecycle.cases import DUE_HOURS
from governance.models import MemoryType, Queue, Source
from governance.policies.versions import SIGNALS, Difference, flattened
from governance.redaction import KINDS


def _boxes(label: str, choices: Any, help_text: str = "") -> forms.Field:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, choices=choices, widget=widget, required=False, help_text=help_text)


def _switch(label: str, help_text: str = "") -> forms.Field:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _lines(label: str, help_text: str) -> forms.Field:
    return LinesField(label=label, required=False, help_text=help_text)


def _number(label: str, *, required: bool = True) -> forms.Field:
    return forms.FloatField(label=label, required=required, min_value=0)


# Each section has a title, a line of help, and its fields.
SECTIONS: list[tuple[str, str, dict[str, forms.Field]]] = [
    (
        "Redaction",
        "Values are replaced before anything is stored. Saving also removes them from what is stored, for good.",
        {
            "redact": _boxes("Remove", KINDS, "Names need a further 260 MB model, and add about 17 ms to a write."),
            "patterns": _lines(
                "Your own patterns", "One on each line, as label = regular expression: badge = EMP-\\d{6}"
            ),
            "allowed_domains": _lines("E-mail domains that may stay", "One on each line."),
            "allowed_values": _lines("Values that may stay", "Such as your own phone number. Auditors can read these."),
        },
    ),
    (
        "Approval",
        "New writes that match wait for a reviewer. Stored memories stay as they are.",
        {
            "hold_all_writes": _switch("Hold every write", "A stop switch. Recall goes on."),
            "approval_scopes": _lines("Writes to these scopes", "One on each line: org, team:finance or project:*"),
            "approval_sources": _boxes("Writes from these sources", Source.choices),
            "approval_types": _boxes("Writes of these types", MemoryType.choices),
            "approve_reflections": _switch("Changes to a profile"),
            "second_person": _boxes("Decisions that a second reviewer must confirm", Queue.choices),
            "second_person_erases": _switch("An erasure needs a second admin"),
        },
    ),
    (
        "Poison screen",
        "Standard already trusts users more than web pages. Saving screens active memories again.",
        {
            f"strictness.{source}": forms.ChoiceField(
                label=label, choices=[(each, each.title()) for each in STRICTNESS]
            )
            for source, label in Source.choices
        },
    ),
    ("Hours until a case is due", "", {f"due_hours.{queue}": _number(label) for queue, label in Queue.choices}),
    (
        "Days that a memory lives",
        "For new writes that give no end of their own. Stored memories keep theirs. Empty means for good.",
        {f"lifetime_days.{kind}": _number(label, required=False) for kind, label in MemoryType.choices},
    ),
    (
        "Days until it is erased",
        "A shorter period also applies to what is already stored, within the hour.",
        {
            "transcript_days": _number("Uncited transcript text"),
            "query_days": _number("Stored queries"),
            "rejected_days": _number("Rejected writes"),
            "forgotten_days": _number("Forgotten memories"),
            "export_days": _number("Export files"),
        },
    ),
    (
        "Ranking",
        "Each signal's weight is multiplied by its number. A higher threshold returns fewer weak hits.",
        {f"weights.{signal}": _number(signal.title()) for signal in SIGNALS}
        | {"rerank": _switch("Rerank the top hits", "A little better, and several times slower.")},
    ),
    (
        "Rates and quotas",
        "",
        {
            "requests_per_minute": forms.IntegerField(label="Requests a minute for each key", min_value=1),
            "max_memories": forms.IntegerField(label="Most memories", min_value=1, required=False),
            "neighbours": forms.IntegerField(label="Neighbours that a new memory is compared with", min_value=1),
        },
    ),
]

# What the policy means by leaving a key out.
_IMPLIED: dict[str, Any] = (
    {f"strictness.{source}": "standard" for source in Source.values}
    | {f"due_hours.{queue}": hours for queue, hours in DUE_HOURS.items()}
    | {f"weights.{signal}": 1 for signal in SIGNALS}
)
_UNSET = {"lifetime_days": "for good", "max_memories": "no limit"}
_RETENTION = ("transcript_days", "query_days", "rejected_days", "forgotten_days", "export_days")
_NEW_WRITES_ONLY = "Approval rules apply to new writes. What is active stays active, and what is held stays held."
_ON_WHAT_IS_STORED = {
    **dict.fromkeys(("hold_all_writes", "approval_scopes", "approval_sources", "approval_types"), _NEW_WRITES_ONLY),
    "lifetime_days": "Lifetimes apply to new writes. Stored memories keep the end that they were given, or none.",
    "due_hours": "Open cases keep the time at which they are due.",
    "strictness": "A rescan will screen active memories again, and hold those that fail. Approved ones stay.",
}
_LABELS = {name: f"{title}: {field.label}" for title, _, fields in SECTIONS for name, field in fields.items()}


def label_of(setting: str) -> str:
    return _LABELS.get(setting) or f"Redaction: pattern {setting.partition('.')[2]}"


def value_of(setting: str, value: Any) -> str:
    value = _IMPLIED.get(setting) if value is None else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value) or "none"
    if value is None:
        return _UNSET.get(setting.partition(".")[0], "not set")
    return f"{value:g}" if isinstance(value, float) else str(value)


def consequences(differences: Iterable[Difference]) -> list[tuple[str, str]]:
    """What saving does, and does not do, to what is already stored: a tone and a sentence for each."""
    found = []
    for name, before, after in differences:
        setting = name.partition(".")[0]
        if setting in _RETENTION and after < before:
            field = _LABELS[name].partition(": ")[2].lower()
            found.append(("bad", f"Within the hour, {field} older than {after:g} days will be erased for good."))
        elif setting in _ON_WHAT_IS_STORED:
            found.append(("info", _ON_WHAT_IS_STORED[setting]))
    return list(dict.fromkeys(found))


class PolicyForm(forms.Form):
    based_on = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)

    def __init__(self, data: Any = None, files: Any = None, *, policy: Policy, version: int) -> None:
        values = {
            name: value_of(name, value) if isinstance(value, float) else value
            for name, value in flattened(policy).items()
        }
        patterns = [f"{label} = {regex}" for label, regex in policy.patterns.items()]
        super().__init__(data, files, initial=_IMPLIED | values | {"patterns": patterns, "based_on": version})
        for _, _, fields in SECTIONS:
            self.fields.update(fields)

    def sections(self) -> list[tuple[str, str, bool, list[forms.BoundField]]]:
        """With whether a section's fields are short enough to stand side by side."""
        return [
            (title, help_text, index > 1, [self[name] for name in fields])
            for index, (title, help_text, fields) in enumerate(SECTIONS)
        ]

    def clean_patterns(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.cleaned_data["patterns"]]
        if not all(sign for _, sign, _ in pairs):
            raise forms.ValidationError("Write each pattern as: label = regular expression")
        patterns = {label.strip(): regex.strip() for label, _, regex in pairs}
        if len(patterns) < len(pairs):
            raise forms.ValidationError("Two patterns have the same label.")
        return patterns

    def policy(self) -> Policy:
        rules: dict[str, Any] = {}
        for name, value in self.cleaned_data.items():
            setting, _, key = name.partition(".")
            if not key:
                rules[setting] = sorted(value) if name == "redact" else value
            else:
                given = {} if value in (None, _IMPLIED.get(name)) else {key: value}
                rules[setting] = rules.get(setting, {}) | given
        del rules["based_on"]
        return parse(Policy, rules)
