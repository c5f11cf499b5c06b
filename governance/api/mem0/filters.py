"""Mem0's filter language.

A filter becomes a test of one memory, which decides, and a database condition, which only narrows what is tested.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from typing import Any

from django.db.models import Q
from pydantic import TypeAdapter, ValidationError

from governance import limits
from governance.access import gate
from governance.access.principals import Principal
from governance.access.redacting import redact, redactor_of
from governance.api.mem0.mapping import OWNERS, categories_of, owners_of, scope_of, tag_of
from governance.errors import Invalid
from governance.inputs import Moment
from governance.storage.stores import store

Row = Mapping[str, Any]

_TIMES = {
    "created_at": "observed_at",
    "timestamp": "observed_at",
    "updated_at": "created_at",
    "expiration_date": "valid_to",
}
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
_DATE_LENGTH = len("2027-01-31")


@dataclass(frozen=True)
class Filter:
    test: Callable[[Row], bool]
    owners: Q | None = None  # None unless every match belongs to an owner that the filter names
    whole_scope: str | None = None  # set when the filter matches one scope, and all of it


def read_filter(principal: Principal, given: Any) -> Filter:
    if not isinstance(given, dict):
        raise Invalid("filters: each filter must be an object")
    return _all_of([_clause(principal, name, value) for name, value in given.items()])


def _clause(principal: Principal, name: str, value: Any) -> Filter:
    if name in ("AND", "OR", "NOT"):
        parts = [read_filter(principal, part) for part in _as_list(value) if part != {}]
        if name == "AND":
            return _all_of(parts)
        return _any_of(parts) if name == "OR" else _negated(_any_of(parts))
    if name == "metadata" and isinstance(value, dict):
        return _all_of([_conditions(_metadata, principal, key, each) for key, each in value.items()])
    if name == "memory_ids":
        lineages = {str(each) for each in _as_list(value.get("in") if isinstance(value, dict) else value)}
        return Filter(lambda row: str(row["lineage"]) in lineages)
    if name not in _FIELDS:
        raise Invalid(f"filters: {name[:60]} cannot be filtered on")
    return _conditions(_FIELDS[name], principal, name, value)


def _conditions(field: Callable[..., Filter | None], principal: Principal, name: str, value: Any) -> Filter:
    """`{"gte": a, "lt": b}` is two conditions, and a bare value is one of equality."""

    def condition(comparison: str, operand: Any) -> Filter:
        if comparison == "ne":
            return _negated(condition("eq", operand))
        if comparison == "in":
            return _any_of([condition("eq", each) for each in _as_list(operand)])
        if found := field(principal, name, comparison, operand):
            return found
        raise Invalid(f"filters: {name[:60]} does not take {comparison[:60]} with this value")

    comparisons = value if isinstance(value, dict) and value else {"eq": value}
    return _all_of([condition(comparison, operand) for comparison, operand in comparisons.items()])


def _owner(principal: Principal, name: str, comparison: str, operand: Any) -> Filter | None:
    if comparison != "eq" or not isinstance(operand, str | int):
        return None
    if operand == "*":
        return Filter(lambda row: bool(owners_of(row)[name]))
    scope = scope_of(name, str(operand))
    in_scope = Q(scope__in=gate.scopes(principal).filter(name=scope))
    if name == "user_id":
        principal.require_read(scope)
        return Filter(lambda row: row["scope"] == scope, in_scope, scope)
    tag = redact(principal.tenant, tag_of(name, str(operand)))
    tagged = Q(id__in=store().tagged(gate.memories(principal), tag).values("id"))
    return Filter(lambda row: row["scope"] == scope or tag in row["tags"], in_scope | tagged)


def _time(principal: Principal, name: str, comparison: str, operand: Any) -> Filter | None:
    column = _TIMES[name]
    if (comparison, operand) == ("eq", "*"):
        return Filter(lambda row: row[column] is not None)
    if comparison not in ("eq", "gt", "gte", "lt", "lte"):
        return None
    compare = getattr(operator, comparison.replace("te", "e"))
    try:
        moment = _MOMENT.validate_python(operand)
    except ValidationError:
        return None
    whole_day = isinstance(operand, str) and len(operand) == _DATE_LENGTH and "-" in operand

    def test(row: Row) -> bool:
        value: datetime | None = row[column]
        if value is None:
            return False
        if column == "valid_to":
            value -= timedelta(microseconds=1)  # the last moment at which it holds
        return compare(value.date(), moment.date()) if whole_day else compare(value, moment)

    return Filter(test)


def _category(principal: Principal, name: str, comparison: str, operand: Any) -> Filter | None:
    if comparison not in ("eq", "contains") or not isinstance(operand, str):
        return None
    return Filter(lambda row: bool(categories_of(row)) if operand == "*" else operand in categories_of(row))


def _keywords(principal: Principal, name: str, comparison: str, operand: Any) -> Filter | None:
    if comparison not in ("eq", "contains", "icontains") or not isinstance(operand, str):
        return None
    words = redact(principal.tenant, operand)
    if comparison == "contains":
        return Filter(lambda row: words in row["text"])
    return Filter(lambda row: words.casefold() in row["text"].casefold())


def _metadata(principal: Principal, name: str, comparison: str, operand: Any) -> Filter | None:
    # Stored values were redacted under their keys, so this one must be too.
    ((key, wanted),) = redactor_of(principal.tenant).json({name: operand})[0].items()
    if (comparison, operand) == ("eq", "*"):
        return Filter(lambda row: row["metadata"].get(key) is not None)
    if comparison == "eq":
        return Filter(lambda row: row["metadata"].get(key) == wanted)
    if comparison == "contains":
        return Filter(lambda row: _contains(row["metadata"].get(key), wanted))
    return None


_FIELDS = {
    **dict.fromkeys(OWNERS, _owner),
    **dict.fromkeys(_TIMES, _time),
    "categories": _category,
    "keywords": _keywords,
}


def _contains(value: Any, part: Any) -> bool:
    return (isinstance(value, list) or (isinstance(value, str) and isinstance(part, str))) and part in value


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _all_of(parts: Sequence[Filter]) -> Filter:
    if len(parts) == 1:
        return parts[0]
    # One condition is enough to narrow by, and a scope is the cheapest.
    narrowest = max(parts, key=lambda part: (part.whole_scope is not None, part.owners is not None), default=None)
    return Filter(lambda row: all(part.test(row) for part in parts), narrowest.owners if narrowest else None)


def _any_of(parts: Sequence[Filter]) -> Filter:
    if len(parts) > limits.LIST_ITEMS:
        raise Invalid(f"filters: at most {limits.LIST_ITEMS} alternatives can be listed")
    named = [part.owners for part in parts if part.owners is not None]
    owners = reduce(operator.or_, named) if parts and len(named) == len(parts) else None
    return Filter(lambda row: any(part.test(row) for part in parts), owners)


def _negated(part: Filter) -> Filter:
    return Filter(lambda row: not part.test(row))
