"""Questions, as a caller sends them."""

from typing import Annotated

from pydantic import Field

from governance import limits
from governance.access.grants import ScopeName
from governance.inputs import Actor, Input, Metadata, Moment, Name, Tags, Text
from governance.models import MemoryType


class _Asking(Input):
    scopes: Annotated[list[ScopeName], Field(min_length=1, max_length=limits.LIST_ITEMS)]
    token_budget: int = Field(2_000, ge=1, le=1_000_000, description="The most that the card may take of a prompt.")
    actor: Actor | None = None


class RecallRequest(_Asking):
    query: Text
    k: int = Field(10, ge=1, le=limits.K)
    as_of: Moment | None = Field(None, description="Answer with what was true then.")
    tags: Tags = Field([], description="A memory must have them all.")
    types: list[MemoryType] = Field([], max_length=limits.LIST_ITEMS)
    metadata: Metadata = Field({}, description="Top-level keys that must have these values.")


class ContextRequest(_Asking):
    episode: Name | None = None
