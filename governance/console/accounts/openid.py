"""The parts of OpenID Connect that allauth leaves out. It checks the state, PKCE, audience and expiry itself."""

import hashlib
import secrets
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django.conf import settings
from django.http import HttpRequest, HttpResponse

Claims = dict[str, dict[str, Any]]  # under "id_token" and "userinfo"


class Provider(OpenIDConnectProvider):
    package = OpenIDConnectProvider.get_package()  # where allauth looks for the routes

    def redirect(self, request: HttpRequest, process: str, **options: Any) -> HttpResponse:
        """The nonce ties the answer to this browser even if the provider ignores PKCE."""
        nonce = {"nonce": secrets.token_urlsafe()}
        return super().redirect(request, process, **options | {"auth_params": nonce.copy(), "data": nonce})

    def extract_uid(self, data: Claims) -> str:
        """A subject is unique only at its issuer: after a change of provider, it must not open another's account."""
        token = data.get("id_token")
        if not token:
            raise OAuth2Error("It sent no ID token. MEMORY_ADMIN_OIDC_SCOPES must include openid.")
        if token["iss"].rstrip("/") != settings.OIDC_ISSUER:
            raise OAuth2Error(f"Its issuer is {token['iss']}, which is not MEMORY_ADMIN_OIDC_ISSUER.")
        if not token.get("sub") or token["sub"] != data["userinfo"].get("sub"):
            raise OAuth2Error("Its ID token and its user info are not about the same person.")
        return hashlib.sha256(f"{settings.OIDC_ISSUER} {token['sub']}".encode()).hexdigest()

    def extract_email_addresses(self, data: Claims) -> list[EmailAddress]:
        """allauth reads only the user info, but some providers say in the ID token alone that it is verified."""
        read = super().extract_email_addresses
        return [address for part, claims in data.items() for address in read({part: claims})]


def answers_our_request(login: SocialLogin) -> bool:
    return bool(login.account.extra_data["id_token"].get("nonce") == login.state["data"]["nonce"])


def groups_are_withheld(login: SocialLogin) -> bool:
    """Past 200 groups, Microsoft Entra ID sends a pointer to them instead. That is not the same as having none."""
    claims = login.account.extra_data["id_token"] | login.account.extra_data["userinfo"]
    name = settings.OIDC_GROUPS_CLAIM
    return name not in claims and name in claims.get("_claim_names", {})
