"""Sending e-mail, and where webhooks may go."""

import os
from ipaddress import ip_network
from urllib.parse import unquote, urlsplit

from governance.errors import Invalid

_SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}

_smtp = urlsplit(os.environ.get("MEMORY_ADMIN_SMTP_URL", ""))
SENDS_MAIL = bool(_smtp.geturl())
if not SENDS_MAIL:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
elif _smtp.scheme in _SMTP_PORTS and _smtp.hostname:
    EMAIL_HOST, EMAIL_PORT = _smtp.hostname, _smtp.port or _SMTP_PORTS[_smtp.scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_smtp.username or ""), unquote(_smtp.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp+starttls", _smtp.scheme == "smtps"
else:
    raise Invalid("MEMORY_ADMIN_SMTP_URL must start with smtp://, smtp+starttls:// or smtps:// and name a host.")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("MEMORY_ADMIN_MAIL_FROM") or f"memory-admin@{_smtp.hostname or 'localhost'}"

_networks = os.environ.get("MEMORY_ADMIN_WEBHOOK_NETWORKS", "").replace(",", " ").split()
try:
    WEBHOOK_NETWORKS = [ip_network(each) for each in _networks]
except ValueError as _error:
    raise Invalid(f"MEMORY_ADMIN_WEBHOOK_NETWORKS must list networks such as 10.1.0.0/16: {_error}.") from None
