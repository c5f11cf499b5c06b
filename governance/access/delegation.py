"""Nobody hands out, or takes away, more access than they have."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from governance import limits
from governance.access.grants import Pattern
from governance.access.principals import Can, Principal
from governance.errors import Forbidden
from governance.inputs import Input
from governance.models import ApiKey, Grantee, Source

Patterns = Annotated[list[Pattern], Field(max_length=limits.BATCH)]


class Access(Input):
    """What a person gets. They may read and write the same scopes."""

    role: Literal["reviewer", "admin", "auditor"]
    scopes: Annotated[Patterns, Field(min_length=1)] = ["*"]

    @property
    def columns(self) -> dict[str, object]:
        return {"role": self.role, "read": self.scopes, "write": self.scopes}


def excess(holder: Principal, grantee: Grantee) -> str | None:
    """What a key, member or invitation has that the holder has not, if anything."""
    in_that_role = replace(holder, role=grantee.role)
    if any(in_that_role.can(ability) and not holder.can(ability) for ability in Can):
        return f"the {grantee.role} role"
    for verb, held, wanted in (("read", holder.read, grantee.read), ("write", holder.write, grantee.write)):
        if beyond := [pattern for pattern in wanted if not held.cover(pattern)]:
            return f"a grant to {verb} {'every scope' if beyond[0] == '*' else beyond[0]}"
    return None


def require_authority_over(principal: Principal, grantee: Grantee) -> None:
    principal.require(Can.ADMINISTER)
    source = grantee.max_source if isinstance(grantee, ApiKey) else Source.USER
    beyond = excess(principal, grantee)
    if not beyond and principal.capped(source) != source:
        beyond = f"the right to claim the source {source}"
    if beyond:
        raise Forbidden(f"You cannot give or manage access that is wider than your own: this has {beyond}.")


def governs_whole_tenant(principal: Principal) -> bool:
    return principal.can(Can.ADMINISTER) and principal.read.everything and principal.write.everything


def require_whole_tenant(principal: Principal) -> None:
    """For settings that bear on every scope."""
    principal.require(Can.ADMINISTER)
    if not governs_whole_tenant(principal):
        raise Forbidden("This affects the whole tenant, so it needs an admin who is not limited to some scopes.")
