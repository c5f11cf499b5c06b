"""The two ways to a first account: the link that the server prints, and an invitation."""

from typing import Any

from allauth.account.utils import perform_login
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify

from governance import limits
from governance.access import first_run, invitations
from governance.access.accounts import is_taken
from governance.console.kit.forms import bound, form_page
from governance.console.routing import FORM, open_page
from governance.console.session import choose_tenant
from governance.models import Membership, Tenant


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters, and not a common one.",
    )
    again = forms.CharField(
        label="Type it again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two are not the same.")


class SetupForm(PasswordForm):
    name = forms.CharField(label="Your organisation", max_length=limits.NAME_CHARS)
    slug = forms.CharField(
        label="Its short name",
        required=False,
        help_text="For the command line, such as acme. Leave it empty to have one made.",
    )
    email = forms.EmailField()
    field_order = ["name", "slug", "email"]


def _enter(request: HttpRequest, member: Membership, landing: str) -> HttpResponse:
    response: HttpResponse = perform_login(request, member.user, redirect_url=reverse(landing))
    choose_tenant(request, member.tenant.slug)
    return response


@open_page("setup/<str:token>/", "first-run", methods=FORM)
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    def make(given: dict[str, Any]) -> HttpResponse:
        slug = given["slug"] or slugify(given["name"])[:63] or "main"
        member = first_run.set_up(
            token, email=given["email"], password=given["password"], name=given["name"], slug=slug
        )
        return _enter(request, member, "connect")

    first_run.check_link(token)
    made_already = Tenant.objects.filter(suspended=False).exclude(id__in=Membership.objects.values("tenant"))
    form = bound(request, SetupForm, initial=made_already.order_by("id").values("name", "slug").first())
    return form_page(request, "Welcome", form, make, template="members/setup.html")


@open_page("join/<str:token>/", "join", methods=FORM)
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.invitation_for(token)
    title, context = f"Join {invitation.tenant.name}", {"invitation": invitation}
    if request.user.is_authenticated and request.method == "POST":
        choose_tenant(request, invitations.accept(token, request.user).tenant.slug)
        return redirect("home")
    if request.user.is_authenticated or is_taken(invitation.email):
        return render(request, "members/join.html", {"title": title, **context})

    def sign_up(given: dict[str, Any]) -> HttpResponse:
        return _enter(request, invitations.accept_as_newcomer(token, given["password"]), "home")

    return form_page(request, title, bound(request, PasswordForm), sign_up, template="members/join.html", **context)
