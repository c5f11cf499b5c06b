"""A LangGraph store. Needs the extra `langgraph`.

An item is one memory. Its value is the memory's metadata, and is spelled out in its text so that it is
searched and screened. Keys and namespaces are redacted like everything else, so items are found by tags
that hold their digests.
"""

import hashlib
import json
import operator
import string
import warnings
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from memory_admin.client import shapes
from memory_admin.client.asynchronous import awaitable
from memory_admin.client.errors import Refused
from memory_admin.client.rest import Client

Namespace = tuple[str, ...]

PLACE = "_langgraph"
INDEXED = "_langgraph_indexed"
# In a short text, such a name would weigh as much as what it labels.
UNINFORMATIVE_FIELDS = ("text", "content", "memory", "data", "value")
MAX_HITS = 200
PUT_ATTEMPTS = 8
SCOPES_PER_RECALL = 100
COMPARISONS = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}
# Digits could be taken for an account number and redacted.
DIGITS_TO_LETTERS = str.maketrans(string.digits, "ghijklmnop")


class WriteHeld(UserWarning):
    """A put did not take effect, because it waits for a reviewer or one has refused it."""


class MemoryAdminStore(BaseStore):
    """`scope` is filled with a namespace's labels: "user:{1}" keeps ("memories", "ana") in `user:ana`."""

    def __init__(self, client: Client, scope: str, *, source: shapes.Source = "assistant") -> None:
        self.client = client
        self.scope = scope
        self.source = source

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await awaitable(self.batch)(list(ops))

    def _run(self, op: Op) -> Result:
        validate_op_namespace(op)
        match op:
            case GetOp():
                found = self._find(op.namespace, op.key)
                return _item(found[0], op.namespace, op.key) if found else None
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._list_namespaces(op)
            case PutOp():
                self._put(op)
                return None

    def _put(self, op: PutOp) -> None:
        """The last of several simultaneous puts wins, as it does in LangGraph's own stores."""
        for attempts_left in reversed(range(PUT_ATTEMPTS)):
            try:
                return self._put_over_current(op)
            except Refused as refusal:
                if refusal.status not in (404, 409) or not attempts_left:
                    raise

    def _put_over_current(self, op: PutOp) -> None:
        outdated = self._find(op.namespace, op.key)
        if op.value is not None:
            memory = self._write(op, op.value, outdated[0] if outdated else None)
            if memory["status"] != "active":
                warnings.warn(shapes.write_notice(memory), WriteHeld, stacklevel=7)
                return
            # More than one is left only when two first puts to a key raced.
            outdated = [other for other in outdated[1:] if other["id"] != memory["id"]]
        for memory in outdated:
            self.client.forget(memory["id"])

    def _write(self, op: PutOp, value: Mapping[str, Any], current: shapes.Memory | None) -> shapes.Memory:
        if PLACE in value or INDEXED in value:
            raise ValueError(f"The fields {PLACE} and {INDEXED} are reserved.")
        place = {"namespace": op.namespace, "key": op.key, "digest": _digest(op.namespace, op.key)}
        prefixes = [op.namespace[:depth] for depth in range(len(op.namespace) + 1)]
        options = shapes.WriteOptions(source=self.source, tags=[_tag(op.namespace, op.key), *map(_tag, prefixes)])
        if current:
            place = {"created_at": current["observed_at"], **current["metadata"][PLACE]}
            options.update({"replaces": current["id"], "tags": current["tags"]})
        options["metadata"] = {**value, PLACE: place, INDEXED: op.index is not False}
        text = _spell_out(value).strip() or json.dumps(value)
        return self.client.remember(text, self._scope_of(op.namespace), **options)

    def _find(self, namespace: Namespace, key: str) -> list[shapes.Memory]:
        scope = self._scope_of(namespace)
        found = list(self._tagged([scope], _tag(namespace, key)))
        if not found and "[" in key:
            # A search gives keys as stored, which may be with a placeholder in them.
            siblings = self._tagged([scope], _tag(namespace))
            found = [
                memory
                for memory in siblings
                if (item := _item(memory, namespace)).key == key and item.namespace == namespace
            ]
        return sorted(found, key=lambda memory: memory["observed_at"], reverse=True)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        scopes = self._scopes_under(op.namespace_prefix)
        memories = self._recall(op, op.query, scopes) if op.query else self._tagged(scopes, _tag(op.namespace_prefix))
        items = (_item(memory, op.namespace_prefix) for memory in memories)
        matching = (item for item in items if _satisfies(item.value, op.filter or {}))
        return list(islice(matching, op.offset, op.offset + op.limit))

    def _recall(self, op: SearchOp, query: str, scopes: list[str]) -> list[shapes.Hit]:
        conditions = op.filter or {}
        equal = {name: value for name, value in conditions.items() if isinstance(value, str | int | float)}
        # The server applies plain equality. Other conditions are applied here, so they need hits to spare.
        k = min(max(op.offset + op.limit, 1), MAX_HITS) if equal == conditions else MAX_HITS
        options = shapes.RecallOptions(k=k, tags=[_tag(op.namespace_prefix)], metadata={**equal, INDEXED: True})
        hits = []
        for start in range(0, len(scopes), SCOPES_PER_RECALL):
            hits += self.client.recall(query, scopes[start : start + SCOPES_PER_RECALL], **options)["items"]
        # A hit brings along those that it conflicts with, which need not be items of this namespace.
        items = [hit for hit in hits if _tag(op.namespace_prefix) in hit["tags"] and hit["metadata"].get(INDEXED)]
        return sorted(items, key=lambda hit: hit["score"], reverse=True)

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        path = next((condition.path for condition in conditions if condition.match_type == "prefix"), ())
        prefix = tuple(takewhile(lambda label: label != "*", path))
        memories = self._tagged(self._scopes_under(prefix), _tag(prefix))
        namespaces = {_item(memory, prefix).namespace for memory in memories}
        matching = {
            namespace[: op.max_depth]
            for namespace in namespaces
            if all(_namespace_matches(namespace, condition) for condition in conditions)
        }
        return sorted(matching)[op.offset : op.offset + op.limit]

    def _tagged(self, scopes: list[str], tag: str) -> Iterator[shapes.Memory]:
        for scope in scopes:
            memories = self.client.memories(scope=scope, tag=tag, status="active")
            yield from (memory for memory in memories if PLACE in memory["metadata"])

    def _scope_of(self, namespace: Namespace) -> str:
        try:
            return self.scope.format(*namespace)
        except IndexError:
            raise InvalidNamespaceError(f"The namespace has too few labels to fill the scope {self.scope}.") from None

    def _scopes_under(self, prefix: Namespace) -> list[str]:
        try:
            return [self._scope_of(prefix)]
        except InvalidNamespaceError:
            fixed_start = self.scope.partition("{")[0]
            return [scope for scope in self.client.scopes() if scope.startswith(fixed_start)]


def _digest(namespace: Namespace, key: str | None) -> str:
    return hashlib.sha256(json.dumps([namespace, key]).encode()).hexdigest()[:16].translate(DIGITS_TO_LETTERS)


def _tag(namespace: Namespace, key: str | None = None) -> str:
    return f"lg-{_digest(namespace, key)}"


def _label(field_name: str) -> str:
    return "" if field_name in UNINFORMATIVE_FIELDS else f"{field_name}: "


def _spell_out(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(_label(name) + _spell_out(field) for name, field in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_spell_out, value))
    return str(value)


def _item(memory: Mapping[str, Any], known_labels: Namespace, key: str | None = None) -> SearchItem:
    """The caller's own labels and key are preferred, since the stored ones may be redacted."""
    value = dict(memory["metadata"])
    place = value.pop(PLACE)
    del value[INDEXED]
    return SearchItem(
        namespace=(*known_labels, *place["namespace"][len(known_labels) :]),
        key=place["key"] if key is None else key,
        value=value,
        created_at=datetime.fromisoformat(place.get("created_at", memory["observed_at"])),
        updated_at=datetime.fromisoformat(memory["observed_at"]),
        score=memory.get("score"),
    )


def _satisfies(value: Any, condition: Any) -> bool:
    if not isinstance(condition, dict):
        return value == condition
    return all(_satisfies_clause(value, name, operand) for name, operand in condition.items())


def _satisfies_clause(value: Any, name: str, operand: Any) -> bool:
    if not name.startswith("$"):
        return isinstance(value, dict) and _satisfies(value.get(name), operand)
    if name not in COMPARISONS:
        raise ValueError(f"The filter operator {name} is not one of {', '.join(COMPARISONS)}.")
    try:
        return COMPARISONS[name](value, operand)
    except TypeError:
        return False


def _namespace_matches(namespace: Namespace, condition: MatchCondition) -> bool:
    length = len(condition.path)
    if length > len(namespace):
        return False
    labels = namespace[:length] if condition.match_type == "prefix" else namespace[len(namespace) - length :]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))
