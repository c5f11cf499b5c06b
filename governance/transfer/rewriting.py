"""An exported memory as a write. Its text is redacted already, which can have made it longer than a write may be."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from governance import limits
from governance.formation.inputs import FactInput, Write
from governance.inputs import bounded, not_blank, parse
from governance.transfer.lines import MemoryLine

_GROWTH = 3  # a placeholder against the shortest values that it stands for
_COPIED = {"text", "scope", "type", "source", "tags", "metadata", "importance", "observed_at", "valid_from", "episode"}

_Text = Annotated[str, Field(min_length=1, max_length=_GROWTH * limits.TEXT_CHARS), AfterValidator(not_blank)]
_Name = Annotated[str, Field(min_length=1, max_length=_GROWTH * limits.NAME_CHARS), AfterValidator(not_blank)]


class _Fact(FactInput):
    subject: _Name
    predicate: _Name
    object: _Text


class _Write(Write):
    text: _Text
    tags: list[_Name] = Field(max_length=limits.LIST_ITEMS)
    metadata: Annotated[dict[str, Any], AfterValidator(lambda given: bounded(given, _GROWTH * limits.METADATA_BYTES))]
    speaker: _Name | None
    episode: _Name | None
    facts: list[_Fact] = Field(max_length=limits.LIST_ITEMS)  # type: ignore[assignment]


def write_of(line: MemoryLine) -> Write:
    facts = [fact.model_dump(include=set(_Fact.model_fields)) for fact in line.facts]
    return parse(_Write, line.model_dump(include=_COPIED) | {"speaker": line.speaker or None, "facts": facts})
