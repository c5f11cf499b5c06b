from datetime import UTC, datetime
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from governance.formation.extract.reading import read
from governance.formation.extract.records import Extraction, Message
from tests.language.texts import jumbles

MARKUP = ["<document>", "</document>", "<system>", "<recalled_memories>", "```", '"""', "\n> ", "“", "”", '{"a": "']
MARKUP += [
    ":\n1. ",
    "\n- ",
    "\\n",
    "。",
    "?",
    "She wrote: ",
    "From: a\nTo: b\n",
    "Dr. ",
    "I live in Lisbon",
    "x " * 600,
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(jumbles(MARKUP), st.sampled_from(["user", "tool", "system"]))
def test_sentences_and_dropped_parts_lie_apart_within_the_message(text, role):
    report = Extraction()
    sentences = list(read([Message(role, text, datetime(2025, 3, 4, tzinfo=UTC))], 0, [], report))

    spans = sorted([each.excerpt.span for each in sentences] + [each.span for each in report.dropped])
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
