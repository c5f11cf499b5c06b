import re

import pytest

from governance.redaction import PLACEHOLDER, Redactor, Rules
from tests.redaction.cases import KEPT, REMOVED

redactor = Redactor(Rules(), b"key")
EXAMPLES = [
    pytest.param(kind, text, id=f"{kind}-{index}") for kind in REMOVED for index, text in enumerate(REMOVED[kind])
]


@pytest.mark.parametrize(("kind", "marked"), EXAMPLES)
def test_the_whole_value_goes_and_the_rest_stays(kind, marked):
    redacted = redactor.text(re.sub("[‹›]", "", marked))

    assert PLACEHOLDER.sub("█", redacted.text) == re.sub("‹[^›]*›", "█", marked)
    assert {mark.kind for mark in redacted.marks} == {kind}
    assert [redacted.text[mark.start : mark.end] for mark in redacted.marks] == PLACEHOLDER.findall(redacted.text)


@pytest.mark.parametrize("text", KEPT, ids=range(len(KEPT)))
def test_look_alikes_stay(text):
    assert redactor.text(text).text == text
