"""What this installation offers for signing in."""

from django import template
from django.conf import settings

from governance.models import User

register = template.Library()


@register.simple_tag
def sign_in_options() -> dict[str, object]:
    return {"provider": bool(settings.OIDC_ISSUER), "reset": settings.SENDS_MAIL, "anyone": User.objects.exists}
