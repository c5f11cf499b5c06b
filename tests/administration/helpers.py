import re
import time
from html import unescape
from urllib.parse import urlsplit

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client

from governance.models import AuditEvent
from tests.cast import PASSWORD, ok

NEW_PASSWORD = {"password": "a new long password", "again": "a new long password"}


def invitation_path(cast, email, role="reviewer", by=None, **fields):
    return urlsplit(ok((by or cast.admin).post("/invitations", {"email": email, "role": role, **fields}))["link"]).path


def sign_in(email, password=PASSWORD):
    client = Client()
    client.answer = client.post("/accounts/login/", {"login": email, "password": password})
    return client


def signed_in(client):
    return "_auth_user_id" in client.session


def shown_secret(response):
    return unescape(re.search(r'id="secret">([^<]+)<', response.text)[1])


def totp_code(secret, steps_ahead=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))


def events(cast, noun):
    found = AuditEvent.objects.filter(tenant=cast.tenant, action__startswith=noun).order_by("id")
    return list(found.values_list("action", "reason"))
