import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from governance.redaction import KINDS, PLACEHOLDER, Redactor, Rules
from governance.redaction.canonical import canonical
from tests.language.texts import jumbles
from tests.redaction.awkward import UNITS
from tests.redaction.cases import REMOVED

redactor = Redactor(Rules(kinds=frozenset(KINDS) - {"name"}), b"key")
EXAMPLES = [part for texts in REMOVED.values() for text in texts for part in re.split("[‹›]", text) if len(part) < 80]
TEXTS = jumbles(UNITS, EXAMPLES)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_redaction_marks_its_placeholders_and_is_done_in_one_go(text):
    redacted = redactor.text(text)

    assert all(redacted.text[mark.start : mark.end] == mark.placeholder for mark in redacted.marks)
    assert redactor.text(redacted.text).text == redacted.text
    unread = iter(text)
    assert all(character in unread for character in PLACEHOLDER.sub("", redacted.text))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
@example("NL91ABNA0417164300", "1111111")
def test_metadata_is_done_in_one_go(key, value):
    cleaned, _ = redactor.json({key: value, "address": [value]})

    assert redactor.json(cleaned) == (cleaned, [])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXTS, st.sampled_from(sorted(KINDS)))
def test_a_value_of_any_kind_can_be_looked_up(text, kind):
    canonical(kind, text).encode()
    assert {mark.digest for mark in redactor.text(text).marks} <= set(redactor.digests(text))
