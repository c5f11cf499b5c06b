"""Finding a person outside their own scope: by name, or by the keyed digest of a value that was redacted."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar
from uuid import UUID

import regex
from django.db.models import Model, QuerySet

from governance.access.redacting import redactor_of
from governance.access.vault import decrypt, encrypt
from governance.erasure.reach import Reach, citing, with_kin
from governance.erasure.sweeping import sweep
from governance.inputs import leaves
from governance.language.phrases import any_phrase
from governance.models import (
    CannedReason,
    CaseComment,
    Decision,
    Episode,
    Erasure,
    Evidence,
    Expectation,
    Fact,
    Feedback,
    Fixture,
    Hold,
    Incident,
    Memory,
    Message,
    Recall,
    RedactedValue,
    Reflection,
    SavedFilter,
    Tenant,
    Transition,
)
from governance.models.paging import IN_LIST, slices

RowT = TypeVar("RowT", bound=Model)

_SOMEONE = re.compile(r"\b(?:he|him|his|she|hers?|they|them|theirs?)\b", re.IGNORECASE)

# Free text that is not a memory or a message. A field that mentions the person is emptied.
NOTES: dict[type[Model], tuple[str, ...]] = {
    Recall: ("query", "actor"),
    Evidence: ("actor",),
    Feedback: ("actor",),
    Episode: ("name",),
    Transition: ("reason",),
    Decision: ("reason", "options"),
    CaseComment: ("text",),
    Incident: ("reason", "undo_reason"),
    Reflection: ("reason",),
    CannedReason: ("text",),
    SavedFilter: ("name",),
    Fixture: ("query",),
    Expectation: ("text",),
    Erasure: ("reason",),
    Hold: ("reason",),
}


class Person:
    def __init__(self, tenant: Tenant, names: Sequence[str], digests: Sequence[str], user_id: str = "") -> None:
        self.tenant, self.names, self.digests, self.user_id = tenant, list(names), list(digests), user_id

    @classmethod
    def known_by(cls, tenant: Tenant, scope: str | None, names: Sequence[str], values: Sequence[str]) -> "Person":
        """Values are looked for as they are too, since policy may have let them stay."""
        user_id = scope.partition(":")[2] if scope else ""
        values = [*values, *([user_id] if "@" in user_id else [])]
        digests = [digest for value in [*values, *names] for digest in redactor_of(tenant).digests(value)]
        return cls(tenant, [*names, *values], digests, user_id)

    def sealed(self) -> str:
        """For the job. The values have not been redacted, so they must not reach a table as they are."""
        return encrypt(json.dumps([self.names, self.digests, self.user_id]))

    @classmethod
    def unsealed(cls, tenant: Tenant, sealed: str) -> "Person":
        return cls(tenant, *json.loads(decrypt(sealed)))

    @cached_property
    def _name(self) -> "regex.Pattern[str]":
        return any_phrase(self.names)

    def is_named_in(self, *values: Any) -> bool:
        return any(isinstance(leaf, str) and self._name.search(leaf) for value in values for leaf in leaves(value))

    def is_in_note(self, value: Any) -> bool:
        """Notes keep no digests, so there a placeholder's short suffix has to do."""
        if isinstance(value, dict) and self.user_id and value.get("end_user") == self.user_id:
            return True
        suffixes = re.findall(r"_([0-9a-f]{4})\]", str(value))
        return self.is_named_in(value) or any(digest.startswith(tuple(suffixes)) for digest in self.digests)

    def without_names(self, text: str) -> str:
        return self._name.sub("[erased]", text)

    def mentions(self) -> Reach:
        found = RedactedValue.objects.filter(memory__tenant=self.tenant, digest__in=self.digests)
        memories = set(found.values_list("memory_id", flat=True))
        for memory in self._all(Memory, "text", "speaker", "tags", "metadata"):
            if self.is_named_in(memory.text, memory.speaker, memory.tags, memory.metadata):
                memories.add(memory.id)
        for fact in self._all(Fact, "memory_id", "subject", "predicate", "object"):
            if self.is_named_in(fact.subject, fact.predicate, fact.object):
                memories.add(fact.memory_id)
        messages = {
            message.id
            for message in self._all(Message, "content", "name", "marks")
            if self.is_named_in(message.content, message.name)
            or any(mark["digest"] in self.digests for mark in message.marks)
        }
        return Reach(with_kin(self.tenant.id, memories | _speaking_of_someone(messages)), messages)

    def notes(self) -> Iterator[tuple[Model, list[str]]]:
        """Each row with the fields that mention the person."""
        for model, fields in NOTES.items():
            for row in self._all(model, *fields):
                if mentioning := [field for field in fields if self.is_in_note(getattr(row, field))]:
                    yield row, mentioning

    def _all(self, model: type[RowT], *fields: str) -> Iterator[RowT]:
        rows: QuerySet[RowT] = model._default_manager.filter(tenant=self.tenant)
        return (row for page in sweep(rows, *fields, size=2_000) for row in page)


def _speaking_of_someone(message_ids: set[UUID]) -> set[UUID]:
    """What was drawn from these messages and says "he" or "she", which may be the person whom they name."""
    found = set()
    for ids in slices(list(citing(message_ids)), IN_LIST):
        texts = Memory.objects.filter(id__in=ids).values_list("id", "text")
        found |= {memory_id for memory_id, text in texts if _SOMEONE.search(text)}
    return found
