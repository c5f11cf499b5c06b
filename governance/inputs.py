"""Checked types for what callers send, shared by every interface."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from governance import limits
from governance.errors import Invalid

InputT = TypeVar("InputT", bound=BaseModel)

_PROBLEMS_SHOWN = 5


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_enum_values=True)


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain a NUL character")
    return text


def _not_blank(text: str) -> str:
    if text.isspace():
        raise ValueError("must not be blank")
    return _storable(text)


def _in_utc(moment: datetime) -> datetime:
    if not 1000 <= moment.year <= 9998:
        raise ValueError("must be between the years 1000 and 9998")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def leaves(value: Any, depth: int = 1) -> Iterator[Any]:
    """Every key and scalar in a JSON value."""
    if not isinstance(value, dict | list):
        yield value
    elif depth > limits.METADATA_DEPTH:
        raise ValueError(f"must be nested at most {limits.METADATA_DEPTH} levels deep")
    elif isinstance(value, dict):
        for key, each in value.items():
            yield key
            yield from leaves(each, depth + 1)
    else:
        for each in value:
            yield from leaves(each, depth + 1)


def _bounded(metadata: dict[str, Any]) -> dict[str, Any]:
    try:
        size = len(orjson.dumps(metadata))
    except orjson.JSONEncodeError as error:
        raise ValueError(f"must be JSON, nested at most {limits.METADATA_DEPTH} levels deep ({error})") from None
    if size > limits.METADATA_BYTES:
        raise ValueError(f"must be at most {limits.METADATA_BYTES} bytes of JSON")
    for leaf in leaves(metadata):
        if isinstance(leaf, str):
            _storable(leaf)
    return metadata


Text = Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARS), AfterValidator(_not_blank)]
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARS), AfterValidator(_not_blank)]
Reason = Annotated[str, Field(min_length=1, max_length=limits.REASON_CHARS), AfterValidator(_not_blank)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Metadata = Annotated[dict[str, Any], AfterValidator(_bounded)]
Tags = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)]


class Actor(Input):
    """Who is behind a key that a whole fleet may share."""

    agent: Name | None = None
    end_user: Name | None = None
    run: Name | None = None
    purpose: Name | None = None


def describe_problems(errors: Iterable[Mapping[str, Any]]) -> str:
    """Name each bad field and its fault, but never its value, which may be a secret."""
    problems = []
    for error in errors:
        where = ".".join(str(part)[:60] for part in error["loc"])
        fault = "unknown field" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {fault}" if where else fault)
    more = len(problems) - _PROBLEMS_SHOWN
    return "; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def parse(schema: type[InputT], data: Any) -> InputT:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise Invalid(describe_problems(error.errors())) from None
