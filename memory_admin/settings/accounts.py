"""Signing in to the console."""

import os
from urllib.parse import urlsplit

from governance.errors import Invalid

AUTH_USER_MODEL = "governance.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 3600
SESSION_COOKIE_AGE = int(float(os.environ.get("MEMORY_ADMIN_SESSION_HOURS") or 12) * 3600)

ACCOUNT_ADAPTER = "governance.console.accounts.adapters.AccountAdapter"
ACCOUNT_SIGNUP_ENABLED = False
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Memory Admin] "
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_SESSION_REMEMBER = True  # for SESSION_COOKIE_AGE
ACCOUNT_RATE_LIMITS = {"login_failed": "10/m/ip,5/5m/key", "login": "60/m/ip"}

MFA_ADAPTER = "governance.console.accounts.adapters.MFAAdapter"
MFA_TOTP_ISSUER = "Memory Admin"
MFA_TOTP_TOLERANCE = 1

SOCIALACCOUNT_ADAPTER = "governance.console.accounts.provider.ProviderAdapter"
OIDC_ISSUER = os.environ.get("MEMORY_ADMIN_OIDC_ISSUER", "").rstrip("/")
_issuer = urlsplit(OIDC_ISSUER)
if OIDC_ISSUER and _issuer.scheme != "https" and _issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
    # The ID token is trusted because it comes straight from the provider over TLS.
    raise Invalid("MEMORY_ADMIN_OIDC_ISSUER must start with https://, unless the provider is on this machine.")
OIDC_KEY_DAYS = float(os.environ.get("MEMORY_ADMIN_OIDC_KEY_DAYS") or 7)
OIDC_GROUPS_CLAIM = os.environ.get("MEMORY_ADMIN_OIDC_GROUPS_CLAIM") or "groups"
OIDC_TRUST_EMAIL = os.environ.get("MEMORY_ADMIN_OIDC_TRUST_EMAIL") == "1"
_provider = {
    "provider_id": "sso",
    "name": os.environ.get("MEMORY_ADMIN_OIDC_NAME") or "single sign-on",
    "client_id": os.environ.get("MEMORY_ADMIN_OIDC_CLIENT_ID", ""),
    "secret": os.environ.get("MEMORY_ADMIN_OIDC_CLIENT_SECRET", ""),
    "settings": {
        "server_url": OIDC_ISSUER,
        "oauth_pkce_enabled": True,
        "scope": (os.environ.get("MEMORY_ADMIN_OIDC_SCOPES") or "openid email profile").split(),
    },
}
SOCIALACCOUNT_PROVIDERS = {
    "openid_connect": {
        "provider_class": "governance.console.accounts.openid.Provider",
        "APPS": [_provider] if OIDC_ISSUER else [],
    }
}
