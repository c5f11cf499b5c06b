from typing import Any
from uuid import UUID

import django_filters
import django_tables2 as tables
from allauth.mfa.models import Authenticator
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from governance import limits
from governance.access import gate, groups, invitations
from governance.access.delegation import Access, governs_whole_tenant, require_whole_tenant
from governance.access.members import change_member, members, owned_keys, remove_member
from governance.access.principals import Can, Principal
from governance.console.access_forms import PERSON_ROLES, AccessForm, patterns, shown_once
from governance.console.kit.forms import bound, form_page
from governance.console.kit.lists import Shown, Table, choice_filter, link, list_page, search_filter
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import FORM, POST, page
from governance.errors import Conflict
from governance.inputs import parse
from governance.models import Membership, Role


class MemberTable(Table):
    email = tables.Column("Member", accessor="user__email", orderable=True)
    role = Shown(badge, "Role", orderable=True)
    read = Shown(patterns, "Scopes", empty_values=())
    has_totp = Shown(lambda on: badge("on", "good") if on else badge("off"), "Two-factor")
    last_login = Shown(when, "Last signed in", accessor="user__last_login")
    created_at = Shown(when, "Joined", orderable=True)

    def render_email(self, value: str, record: Membership) -> str:
        label = link("member-detail", record.id, name(value)) if self.context.can(Can.ADMINISTER) else name(value)
        return format_html("{} {}", label, badge("from groups", "info") if record.from_groups else "")


class MemberFilters(django_filters.FilterSet):
    q = search_filter(field_name="user__email", lookup_expr="icontains")
    role = choice_filter([(role, role.capitalize()) for role in PERSON_ROLES], "Role")


class InvitationForm(AccessForm):
    email = forms.EmailField()
    field_order = ["email"]


class MemberForm(AccessForm):
    seen = forms.CharField(widget=forms.HiddenInput, required=False)  # their access when the page was opened


class GroupForm(AccessForm):
    name = forms.CharField(label="Group", max_length=limits.NAME_CHARS, help_text="Exactly as your provider names it.")
    field_order = ["name"]


class RemovalForm(forms.Form):
    agent_keys = forms.ChoiceField(
        label="Their agent keys",
        choices={
            "revoke": "Revoke them. Agents that use them stop at once.",
            "keep": "Keep them, with no owner. Agents keep going; rotate the keys afterwards.",
        },
        initial="revoke",
        widget=forms.RadioSelect,
    )


@page("members/", "member-list", Can.AUDIT)
def member_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    apps = Authenticator.objects.filter(user_id=OuterRef("user_id"), type=Authenticator.Type.TOTP)
    rules = [(rule, patterns(rule.read)) for rule in groups.rules(principal).order_by("name")]
    return list_page(
        request,
        "Members",
        MemberTable,
        members(principal).annotate(has_totp=Exists(apps)).order_by("user__email"),
        filters=MemberFilters,
        with_rows=lambda rows: principal,
        empty="Nobody has joined yet.",
        template="members/list.html",
        invitations=[(each, patterns(each.read)) for each in invitations.invitations(principal).order_by("email")],
        rules=rules,
        show_groups=settings.OIDC_ISSUER or rules,
        may_change=principal.can(Can.ADMINISTER),
        may_map=governs_whole_tenant(principal),
        now=timezone.now(),
    )


@page("members/invite/", "member-invite", Can.ADMINISTER, methods=FORM)
def invite(request: HttpRequest, principal: Principal) -> HttpResponse:
    def make_link(given: dict[str, Any]) -> HttpResponse:
        invitation, url = invitations.invite(principal, parse(invitations.NewInvitation, given))
        advice = f"Send this link to {invitation.email} alone. It works once, within {invitations.LIFETIME.days} days."
        return shown_once(request, "Invitation ready", url, advice=advice, back=back)

    back, form = reverse("member-list"), bound(request, InvitationForm, initial={"scopes": principal.read.patterns})
    return form_page(request, "Invite someone", form, make_link, submit="Make the link", cancel=back)


@page("members/invitations/<uuid:invitation_id>/withdraw/", "invitation-withdraw", Can.ADMINISTER, methods=POST)
def withdraw(request: HttpRequest, principal: Principal, invitation_id: UUID) -> HttpResponse:
    invitations.withdraw(principal, invitation_id)
    return _done(request, "The invitation's link no longer works.")


@page("members/<uuid:member_id>/", "member-detail", Can.ADMINISTER, methods=FORM)
def member_detail(request: HttpRequest, principal: Principal, member_id: UUID) -> HttpResponse:
    def save(given: dict[str, Any]) -> HttpResponse:
        if given.pop("seen") not in ("", access):
            raise Conflict("Someone has changed this member's access since you opened the page. Open it again.")
        change_member(principal, member_id, parse(Access, given))
        return _done(request, f"The access of {member.user.email} has changed.", member)

    member = gate.one(members(principal), member_id)
    access = " ".join([member.role, *member.read])
    form = bound(request, MemberForm, initial={"role": member.role, "scopes": member.read, "seen": access})
    context = {"member": member, "keys": owned_keys(member).order_by("name"), "cancel": reverse("member-list")}
    return form_page(request, member.user.email, form, save, template="members/detail.html", **context)


@page("members/<uuid:member_id>/remove/", "member-remove", Can.ADMINISTER, methods=FORM)
def member_remove(request: HttpRequest, principal: Principal, member_id: UUID) -> HttpResponse:
    def remove(given: dict[str, Any]) -> HttpResponse:
        remove_member(principal, member_id, given.get("agent_keys", "revoke"))
        return _done(request, f"{member.user.email} is no longer a member.", member)

    member = gate.one(members(principal), member_id)
    keys = owned_keys(member).order_by("name")
    form = bound(request, RemovalForm if keys.filter(role=Role.AGENT).exists() else forms.Form)
    context = {"member": member, "keys": keys, "submit": "Remove", "dangerous": True, "cancel": reverse("member-list")}
    return form_page(request, f"Remove {member.user.email}", form, remove, template="members/remove.html", **context)


@page("members/groups/new/", "group-new", Can.ADMINISTER, methods=FORM)
def group_new(request: HttpRequest, principal: Principal) -> HttpResponse:
    def add(given: dict[str, Any]) -> HttpResponse:
        groups.add_rule(principal, parse(groups.NewGroupRule, given))
        return _done(request, "People in this group get their access at their next sign-in.")

    require_whole_tenant(principal)
    form = bound(request, GroupForm)
    return form_page(request, "Give a group a role", form, add, cancel=reverse("member-list"))


@page("members/groups/<uuid:rule_id>/remove/", "group-remove", Can.ADMINISTER, methods=POST)
def group_remove(request: HttpRequest, principal: Principal, rule_id: UUID) -> HttpResponse:
    groups.remove_rule(principal, rule_id)
    return _done(request, "The rule is gone, with the access that it gave.")


def _done(request: HttpRequest, news: str, changed: Membership | None = None) -> HttpResponse:
    messages.success(request, news)
    changed_self = changed is not None and changed.user_id == request.user.pk
    return redirect("home" if changed_self else "member-list")
