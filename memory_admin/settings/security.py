"""Secrets, hosts and browser protections."""

import os
from urllib.parse import urlsplit

from governance import limits
from memory_admin.home import secret

DEBUG = False
SECRET_KEY = secret("django.key").decode()
HASHING_KEY = secret("hashing.key")

PUBLIC_URL = os.environ.get("MEMORY_ADMIN_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", urlsplit(PUBLIC_URL).hostname]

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
