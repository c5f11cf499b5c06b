from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance import limits
from governance.access import gate
from governance.access.grants import check_scope
from governance.access.keys import NewKey, create_key
from governance.access.principals import Can, Principal, for_key
from governance.console.kit.forms import bound, form_page
from governance.console.routing import FORM, page
from governance.console.snippets import shell_settings, snippets
from governance.inputs import parse
from governance.models import HELD, ApiKey, Evidence, Role
from governance.recall.browse import record_view

TITLE = "Connect an agent"


class ConnectForm(forms.Form):
    name = forms.CharField(label="Agent's name", initial="My agent", max_length=limits.NAME_CHARS)
    user = forms.CharField(
        label="User to try it with",
        initial="first-user",
        help_text="Your application's id for a person. Their memories are kept in the scope user:ID.",
    )
    reach = forms.ChoiceField(
        label="Whose memories it may read and write",
        choices=[("one", "This user's only"), ("all", "Every user's, for an agent that serves many people")],
        initial="one",
        widget=forms.RadioSelect,
        help_text="For projects, teams and other scopes, make a key on the Keys page.",
    )

    def clean_user(self) -> str:
        user = self.cleaned_data["user"].removeprefix("user:")
        try:
            check_scope(f"user:{user}")
        except ValueError as error:
            raise forms.ValidationError(f"This does not make a scope: {error}.") from None
        return user


@page("connect/", "connect", Can.ADMINISTER, methods=FORM)
def connect(request: HttpRequest, principal: Principal) -> HttpResponse:
    def make_key(given: dict[str, Any]) -> HttpResponse:
        granted = ["user:*" if given["reach"] == "all" else f"user:{given['user']}"]
        new = parse(NewKey, {"role": Role.AGENT, "name": given["name"], "read": granted, "write": granted})
        key, secret = create_key(principal, new)
        code = {"settings": shell_settings(secret), "snippets": snippets(secret, given["user"])}
        return render(request, "connect/ready.html", {"title": TITLE, "key": key, **code})

    form = bound(request, ConnectForm)
    return form_page(request, TITLE, form, make_key, template="connect/start.html", submit="Make the key")


@page("connect/<uuid:key_id>/arrival/", "connect-arrival", Can.ADMINISTER)
def arrival(request: HttpRequest, principal: Principal, key_id: UUID) -> HttpResponse:
    key = gate.one(gate.tenant_rows(principal, ApiKey, Can.ADMINISTER), key_id)
    writes = gate.scoped_rows(principal, Evidence, Can.REVIEW, "memory__scope__").filter(writer=for_key(key).ref)
    first = writes.select_related("memory__scope").order_by("id").first()
    memory = first.memory if first else None
    record_view(principal, [memory.id] if memory else [])
    held = memory and memory.status in HELD
    return render(request, "connect/arrival.html", {"key": key, "memory": memory, "held": held})
