"""Secrets, hosts, TLS and browser protections."""

import os
from urllib.parse import urlsplit

from governance import limits
from memory_admin.home import secret

DEBUG = False
SECRET_KEY = secret("django.key").decode()
HASHING_KEY = secret("hashing.key")
METRICS_TOKEN = os.environ.get("MEMORY_ADMIN_METRICS_TOKEN", "")

PUBLIC_URL = (os.environ.get("MEMORY_ADMIN_PUBLIC_URL") or "http://127.0.0.1:8000").rstrip("/")
_other_hosts = os.environ.get("MEMORY_ADMIN_ALLOWED_HOSTS", "").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(PUBLIC_URL).hostname, *_other_hosts]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

# We never speak TLS ourselves, so an https address means that a proxy in front does.
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = int(os.environ.get("MEMORY_ADMIN_PROXIES", 1))

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "font-src": ["'self'"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "base-uri": ["'none'"],
    }
}
