"""Scope names, and the patterns that grant them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from django.db.models import Q
from pydantic import AfterValidator, WithJsonSchema

from governance import limits
from governance.models import ScopeKind

_KINDS_WITH_ID = tuple(kind.value for kind in ScopeKind if kind != ScopeKind.ORG)


def check_scope(name: str) -> str:
    kind, _, identifier = name.partition(":")
    if name == ScopeKind.ORG:
        return name
    if kind not in _KINDS_WITH_ID or not identifier:
        raise ValueError(f"must be org or KIND:ID, where KIND is one of {', '.join(_KINDS_WITH_ID)}")
    if len(identifier) > limits.NAME_CHARS:
        raise ValueError(f"a scope's id must be at most {limits.NAME_CHARS} characters")
    if "*" in identifier or identifier != identifier.strip() or not identifier.isprintable():
        raise ValueError("a scope's id must be printable, with no * and no space at either end")
    return name


def check_pattern(pattern: str) -> str:
    if pattern == "*" or (pattern.endswith(":*") and pattern[:-2] in _KINDS_WITH_ID):
        return pattern
    try:
        return check_scope(pattern)
    except ValueError as error:
        raise ValueError(f"must be *, KIND:* or a scope ({error})") from None


_SCOPE_FORM = rf"^(org|({'|'.join(_KINDS_WITH_ID)}):[^*]{{1,{limits.NAME_CHARS}}})$"
ScopeName = Annotated[
    str,
    AfterValidator(check_scope),
    WithJsonSchema({"type": "string", "pattern": _SCOPE_FORM, "examples": ["user:ana"]}),
]
Pattern = Annotated[str, AfterValidator(check_pattern)]


def kind_of(scope: str) -> str:
    return scope.partition(":")[0]


@dataclass(frozen=True)
class Grants:
    everything: bool
    kinds: frozenset[str]
    names: frozenset[str]

    @property
    def patterns(self) -> list[str]:
        return ["*"] if self.everything else sorted([*self.names, *(f"{kind}:*" for kind in self.kinds)])

    def cover(self, scope: str) -> bool:
        return self.everything or scope in self.names or kind_of(scope) in self.kinds

    def condition(self, path: str = "scope__") -> Q:
        """The same test as a filter. With no patterns it matches no rows."""
        if self.everything:
            return Q()
        return Q(**{f"{path}kind__in": sorted(self.kinds)}) | Q(**{f"{path}name__in": sorted(self.names)})


def grants(patterns: Iterable[str]) -> Grants:
    return _grants(frozenset(patterns))


@lru_cache(maxsize=4096)
def _grants(patterns: frozenset[str]) -> Grants:
    kinds = frozenset(kind_of(pattern) for pattern in patterns if pattern.endswith(":*"))
    return Grants("*" in patterns, kinds, frozenset(pattern for pattern in patterns if "*" not in pattern))
