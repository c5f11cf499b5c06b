"""Profiles on the context card."""

from collections.abc import Sequence

from governance.access.principals import Principal
from governance.models import Scope


def profile_lines(principal: Principal, scopes: Sequence[Scope]) -> list[str]:
    return []
