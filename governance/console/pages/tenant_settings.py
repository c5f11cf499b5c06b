from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance import limits
from governance.access.principals import Can, Principal
from governance.access.tenants import TenantSettings, change_settings
from governance.console.access_forms import shown_once
from governance.console.kit.forms import bound, form_page
from governance.console.routing import FORM, POST, page
from governance.errors import NotFound
from governance.inputs import parse
from governance.models import ChannelKind, Queue
from governance.notifications.channels import NewChannel, add_channel, channels, remove_channel
from governance.notifications.sending import send_test


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARS)
    requires_totp = forms.BooleanField(
        label="Require two-factor sign-in",
        required=False,
        help_text="Every member, you included, must set up an authenticator app before they go on.",
    )


class EmailChannelForm(forms.Form):
    target = forms.CharField(label="Email", widget=forms.EmailInput, help_text="A person's, or a team's list.")
    queues = forms.MultipleChoiceField(
        label="Cases in these queues", choices=Queue.choices, initial=Queue.values, widget=forms.CheckboxSelectMultiple
    )


class WebhookForm(EmailChannelForm):
    target = forms.CharField(label="URL", widget=forms.URLInput, help_text="It will get signed JSON by POST.")


_CHANNEL_FORMS: dict[str, tuple[str, type[forms.Form]]] = {
    ChannelKind.EMAIL: ("Notify by e-mail", EmailChannelForm),
    ChannelKind.WEBHOOK: ("Notify a webhook", WebhookForm),
}


@page("settings/", "tenant-settings", Can.ADMINISTER, methods=FORM)
def tenant_settings(request: HttpRequest, principal: Principal) -> HttpResponse:
    def save(given: dict[str, Any]) -> HttpResponse:
        change_settings(principal, parse(TenantSettings, given))
        messages.success(request, "The settings are saved.")
        return redirect("tenant-settings")

    tenant = principal.tenant
    form = bound(request, SettingsForm, initial={"name": tenant.name, "requires_totp": tenant.requires_totp})
    context = {"channels": channels(principal).order_by("id"), "sends_mail": settings.SENDS_MAIL}
    return form_page(request, "Settings", form, save, template="tenants/settings.html", **context)


@page("settings/notify/<str:kind>/", "channel-new", Can.ADMINISTER, methods=FORM)
def channel_new(request: HttpRequest, principal: Principal, kind: str) -> HttpResponse:
    def add(given: dict[str, Any]) -> HttpResponse:
        _, secret = add_channel(principal, parse(NewChannel, given | {"kind": kind}))
        if secret is None:
            return redirect(back)
        advice = "Check each message's webhook-signature header with it, using any Standard Webhooks library."
        return shown_once(request, "The webhook's signing secret", secret, advice=advice, back=back)

    if kind not in _CHANNEL_FORMS:
        raise NotFound("Notifications go by e-mail or to a webhook.")
    (title, form_class), back = _CHANNEL_FORMS[kind], reverse("tenant-settings")
    return form_page(request, title, bound(request, form_class), add, submit="Add", cancel=back)


@page("settings/channels/<uuid:channel_id>/test/", "channel-test", Can.ADMINISTER, methods=POST)
def channel_test(request: HttpRequest, principal: Principal, channel_id: UUID) -> HttpResponse:
    channel = send_test(principal, channel_id)
    if channel.failures:
        messages.error(request, channel.last_failure)
    else:
        messages.success(request, f"A test message went to {channel.label}.")
    return redirect("tenant-settings")


@page("settings/channels/<uuid:channel_id>/remove/", "channel-remove", Can.ADMINISTER, methods=POST)
def channel_remove(request: HttpRequest, principal: Principal, channel_id: UUID) -> HttpResponse:
    remove_channel(principal, channel_id)
    messages.success(request, "No more notifications will go there.")
    return redirect("tenant-settings")
