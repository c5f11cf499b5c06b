"""The operator's pages, which show nothing from inside a tenant, and deleting one's own."""

from collections.abc import Callable, Sequence
from typing import Any, cast
from uuid import UUID

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from governance import limits
from governance.access import operators
from governance.access.delegation import require_whole_tenant
from governance.access.invitations import LIFETIME, is_unused
from governance.access.principals import Can, Principal
from governance.access.tenants import tenant_state
from governance.audit.signatures import canonical
from governance.console.access_forms import shown_once
from governance.console.kit.downloads import attachment
from governance.console.kit.forms import bound, form_page
from governance.console.kit.lists import Linked, Shown, Table, list_page, search_filter
from governance.console.kit.marks import badge, when
from governance.console.kit.text import name
from governance.console.routing import FORM, GET, POST, View, open_page, page, second_factor_detour
from governance.erasure.leaving import Confirmation, delete_tenant, deletion_of
from governance.errors import NotFound
from governance.inputs import parse
from governance.models import Tenant, User


def operator_page(route: str, url_name: str, methods: Sequence[str] = GET) -> Callable[[View], View]:
    """Register `view(request, operator, **path)`."""

    def register(view: View) -> View:
        @open_page(route, url_name, methods=methods)
        @login_required
        def for_operators(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            operator = cast(User, request.user)
            if operators.tenants(operator).filter(requires_totp=True, deleted_at=None).exists():
                return second_factor_detour(request) or view(request, operator, **arguments)
            return view(request, operator, **arguments)

        return view

    return register


class TenantTable(Table):
    title = Linked("tenant-detail", "Tenant", name, accessor="name", orderable=True)
    slug = tables.Column("Short name", orderable=True)
    state = tables.Column("State", empty_values=())
    created_at = Shown(when, "Made", orderable=True)

    def render_state(self, record: Tenant) -> str:
        return badge(tenant_state(record))


class TenantFilters(django_filters.FilterSet):
    q = search_filter(field_name="name", lookup_expr="icontains")


class FirstAdminForm(forms.Form):
    admin_email = forms.EmailField(label="First admin's email", help_text="You get a link to send them.")


class TenantForm(FirstAdminForm):
    name = forms.CharField(max_length=limits.NAME_CHARS)
    slug = forms.CharField(label="Short name", help_text="Lower-case letters, digits and hyphens. It cannot change.")
    field_order = ["name", "slug"]


class DeletionForm(forms.Form):
    slug = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))


def _show_link(request: HttpRequest, link: str, email: str) -> HttpResponse:
    advice = f"Send this link to {email} alone. It works once, within {LIFETIME.days} days."
    return shown_once(request, "Invitation ready", link, advice=advice, back=reverse("tenant-list"))


@operator_page("tenants/", "tenant-list")
def tenant_list(request: HttpRequest, operator: User) -> HttpResponse:
    rows = operators.tenants(operator).order_by("slug")
    options: dict[str, Any] = {"filters": TenantFilters, "template": "tenants/list.html"}
    return list_page(request, "Tenants", TenantTable, rows, empty="There are no tenants yet.", **options)


@operator_page("tenants/new/", "tenant-new", FORM)
def tenant_new(request: HttpRequest, operator: User) -> HttpResponse:
    def make(given: dict[str, Any]) -> HttpResponse:
        _, link = operators.found_tenant(operator, parse(operators.NewTenant, given))
        return _show_link(request, link, given["admin_email"])

    form = bound(request, TenantForm)
    return form_page(request, "New tenant", form, make, submit="Make the tenant", cancel=reverse("tenant-list"))


@operator_page("tenants/<uuid:tenant_id>/", "tenant-detail", FORM)
def tenant_detail(request: HttpRequest, operator: User, tenant_id: UUID) -> HttpResponse:
    def invite(given: dict[str, Any]) -> HttpResponse:
        link = operators.invite_first_admin(operator, tenant_id, parse(operators.FirstAdmin, given))
        return _show_link(request, link, given["admin_email"])

    acting = operators.acting_in(operator, tenant_id)
    tenant, deletion = acting.tenant, deletion_of(acting)
    context = {"tenant": tenant, "state": tenant_state(tenant), "unused": is_unused(tenant), "deletion": deletion}
    form = bound(request, FirstAdminForm)
    return form_page(request, tenant.name, form, invite, template="tenants/detail.html", **context)


@operator_page("tenants/<uuid:tenant_id>/suspension/", "tenant-suspension", POST)
def tenant_suspension(request: HttpRequest, operator: User, tenant_id: UUID) -> HttpResponse:
    tenant = operators.set_suspended(operators.acting_in(operator, tenant_id), "suspend" in request.POST)
    messages.success(request, f"{tenant.name} is {tenant_state(tenant)}.")
    return redirect("tenant-detail", tenant_id)


@operator_page("tenants/token/", "operator-token", POST)
def operator_token(request: HttpRequest, operator: User) -> HttpResponse:
    advice = "Send it as “Authorization: Bearer TOKEN” to /api/v1/tenants. Your earlier token no longer works."
    token = operators.new_operator_token(operator)
    return shown_once(request, "Your operator's token", token, advice=advice, back=reverse("tenant-list"))


@operator_page("tenants/<uuid:tenant_id>/delete/", "tenant-delete", FORM)
def tenant_delete(request: HttpRequest, operator: User, tenant_id: UUID) -> HttpResponse:
    acting = operators.acting_in(operator, tenant_id)
    return _deletion_page(request, acting, back=reverse("tenant-detail", args=[tenant_id]), own=False)


@page("settings/delete/", "tenant-delete-own", Can.ADMINISTER, methods=FORM)
def tenant_delete_own(request: HttpRequest, principal: Principal) -> HttpResponse:
    require_whole_tenant(principal)
    return _deletion_page(request, principal, back=reverse("tenant-settings"), own=True)


def _deletion_page(request: HttpRequest, principal: Principal, *, back: str, own: bool) -> HttpResponse:
    def delete(given: dict[str, Any]) -> HttpResponse:
        delete_tenant(principal, parse(Confirmation, given))
        messages.success(request, f"{tenant.name} is closed, and is being erased.")
        return redirect("home" if own else back)

    tenant, form = principal.tenant, bound(request, DeletionForm)
    form.fields["slug"].label = f"To confirm, type its short name: {tenant.slug}"
    context = {"tenant": tenant, "own": own, "submit": "Delete it for good", "dangerous": True, "cancel": back}
    return form_page(request, f"Delete {tenant.name}", form, delete, template="tenants/delete.html", **context)


@operator_page("tenants/<uuid:tenant_id>/receipt/", "tenant-receipt")
def tenant_receipt(request: HttpRequest, operator: User, tenant_id: UUID) -> HttpResponse:
    deletion = deletion_of(operators.acting_in(operator, tenant_id))
    if not deletion or not deletion["receipt"]:
        raise NotFound("There is a receipt only once a tenant has been erased.")
    return attachment(canonical(deletion["receipt"]) + b"\n", f"receipt-{deletion['id']}.json", "application/json")
