"""A write, as a caller sends it."""

from datetime import datetime, timedelta
from typing import Annotated, Self
from uuid import UUID

from django.utils import timezone
from pydantic import AfterValidator, Field, model_validator

from governance import limits
from governance.access.grants import ScopeName
from governance.inputs import Actor, Input, Metadata, Moment, Name, Reason, Tags, Text
from governance.models import LinkKind, MemoryType, Source

_CLOCK_SKEW = timedelta(minutes=1)


def _not_in_the_future(moment: datetime) -> datetime:
    if moment > timezone.now() + _CLOCK_SKEW:
        raise ValueError("must not be in the future")
    return moment


PastMoment = Annotated[Moment, AfterValidator(_not_in_the_future)]


class FactInput(Input):
    subject: Name
    predicate: Name
    object: Reason
    single_valued: bool = Field(False, description="Whether a later object ends this one, as with `lives_in`.")


class LinkInput(Input):
    kind: LinkKind = LinkKind.RELATED_TO
    memory_id: UUID


class Write(Input):
    text: Text
    scope: ScopeName
    type: MemoryType = MemoryType.SEMANTIC
    source: Source = Source.ASSISTANT
    tags: Tags = []
    metadata: Metadata = {}
    importance: float = Field(0.5, ge=0, le=1)
    observed_at: PastMoment | None = None
    valid_from: Moment | None = None
    valid_to: Moment | None = None
    speaker: Name | None = None
    episode: Name | None = None
    replaces: UUID | None = None
    links: list[LinkInput] = Field([], max_length=limits.LIST_ITEMS)
    facts: list[FactInput] = Field([], max_length=limits.LIST_ITEMS)
    actor: Actor | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.valid_to and self.valid_to < (self.valid_from or self.observed_at or timezone.now()):
            raise ValueError("valid_to must not be before valid_from, which by default is observed_at or now")
        return self
