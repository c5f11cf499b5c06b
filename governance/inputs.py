"""Checked types for what callers send, shared by every interface."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from governance import limits
from governance.errors import Invalid

InputT = TypeVar("InputT", bound=BaseModel)

SMALLEST_UNIX_SECONDS = 10**8  # 1973
_PROBLEMS_SHOWN = 5


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_enum_values=True)

    @model_validator(mode="before")
    @classmethod
    def _with_few_unknown_fields(cls, given: Any) -> Any:
        """A few are enough to refuse it, and an error for each of a million would fill the memory."""
        known = cls.__pydantic_fields__
        if cls.model_config["extra"] != "forbid" or not isinstance(given, dict) or len(given) <= len(known):
            return given
        unknown = islice((name for name in given if name not in known), _PROBLEMS_SHOWN)
        return {name: given[name] for name in (*known, *unknown) if name in given}


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain a NUL character")
    return text


def not_blank(text: str) -> str:
    if text.isspace():
        raise ValueError("must not be blank")
    return _storable(text)


def _not_a_small_number(given: Any) -> Any:
    """Pydantic would read 2024 and 20240315 as seconds, and so as days in 1970."""
    number = None
    with suppress(TypeError, ValueError, OverflowError):
        number = float(given)
    if number is not None and number < SMALLEST_UNIX_SECONDS:
        raise ValueError("must be a time like 2024-03-31 or 2024-03-31T14:30:00Z")
    return given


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


def bounded(metadata: dict[str, Any], most_bytes: int = limits.METADATA_BYTES) -> dict[str, Any]:
    try:
        size = len(orjson.dumps(metadata))
    except orjson.JSONEncodeError as error:
        raise ValueError(f"must be JSON, nested at most {limits.METADATA_DEPTH} levels deep ({error})") from None
    if size > most_bytes:
        raise ValueError(f"must be at most {most_bytes} bytes of JSON")
    for leaf in leaves(metadata):
        if isinstance(leaf, str):
            _storable(leaf)
    return metadata


Text = Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARS), AfterValidator(not_blank)]
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARS), AfterValidator(not_blank)]
Reason = Annotated[str, Field(min_length=1, max_length=limits.REASON_CHARS), AfterValidator(not_blank)]
Moment = Annotated[datetime, BeforeValidator(_not_a_small_number), AfterValidator(_in_utc)]
Metadata = Annotated[dict[str, Any], AfterValidator(bounded)]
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
    for error in islice(errors, _PROBLEMS_SHOWN + 1):
        where = ".".join(str(part)[:60] for part in error["loc"])
        fault = "unknown field" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {fault}" if where else fault)
    return "; ".join(problems[:_PROBLEMS_SHOWN]) + ("; and more" if len(problems) > _PROBLEMS_SHOWN else "")


def parse(schema: type[InputT], data: Any) -> InputT:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise Invalid(describe_problems(error.errors())) from None
