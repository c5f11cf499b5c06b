"""Fixtures that are about what is being erased. They lose their text, and stay to say so."""

from collections.abc import Sequence
from uuid import UUID

from governance.erasure.holds import held
from governance.evaluation.checking import holders
from governance.evaluation.fixtures import with_parts
from governance.inference.embedder import default_encoder
from governance.language.phrases import any_phrase
from governance.language.words import tokens
from governance.models import Expectation, Fixture, FixtureOutcome, FixtureScope, Memory


def wipe_fixtures(erased: Sequence[Memory]) -> int:
    """Call once the rows are empty, with the memories as they were."""
    tenant_id, erased_ids = erased[0].tenant_id, {memory.id for memory in erased}
    asking = FixtureScope.objects.filter(scope_id__in={memory.scope_id for memory in erased}).values("fixture_id")
    holds, gone = held(tenant_id), "\0".join(memory.text for memory in erased)
    ids = [
        fixture.id
        for fixture in with_parts(Fixture.objects.filter(tenant_id=tenant_id, id__in=asking))
        if not any(holds.cover(scope.name) for scope in fixture.scopes.all())
        and (any(each.memory_id in erased_ids for each in fixture.expectations.all()) or _quotes(fixture, gone))
    ]
    Expectation.objects.filter(fixture_id__in=ids).update(text="")
    return Fixture.objects.filter(id__in=ids).update(query="", outcome=FixtureOutcome.OUTDATED)


def remove_fixtures_of(scope_id: UUID) -> None:
    """One that names a memory of another scope is about that memory, and only stops asking this scope."""
    asking = Fixture.objects.filter(scopes=scope_id)
    elsewhere = Expectation.objects.filter(fixture__in=asking, memory__isnull=False).exclude(memory__scope_id=scope_id)
    asking.exclude(id__in=elsewhere.values("fixture_id")).delete()
    FixtureScope.objects.filter(scope_id=scope_id).delete()


def _quotes(fixture: Fixture, gone: str) -> bool:
    """By a piece of text, or by a name or code, that no remaining memory of its scopes has."""
    pieces = [text for text in (fixture.query, *(each.text for each in fixture.expectations.all())) if text]
    vocabulary = default_encoder().tokenizer
    rare = {word for text in pieces for word in tokens(text) if vocabulary.token_to_id(word.lower()) is None}
    lowered = gone.casefold()
    likely = [text for text in (*pieces, *rare) if all(word in lowered for word in text.casefold().split())]
    return any(any_phrase([text]).search(gone) and not holders(fixture, text) for text in likely)
