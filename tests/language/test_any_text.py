from datetime import UTC
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from governance.language.dates import periods
from governance.language.entities import entities
from governance.language.words import words
from tests.language.texts import jumbles

TIMES = ["last ", "next ", "in ", "on ", "999 years ago", "in 999 years", "29 February ", "winter", "May ", "2099", "0"]
TIMES += ["yesterday", "tomorrow", "Friday", "weekend", "2024-02-30", "31st of ", "a few days back", "Sept. 3"]
NAMES = ["Ana ", "de ", "O’Neil", "ZX-9917", "[PHONE_3fa9]", "[", "東京", "camelCase", "Rent is ", "n't", "C++"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(jumbles(TIMES), st.datetimes(timezones=st.just(UTC)))
def test_periods_lie_apart_within_the_text(text, anchor):
    found = periods(text, anchor)

    assert all(0 <= each.span[0] < each.span[1] <= len(text) and each.start < each.end for each in found)
    assert all(first.span[1] <= second.span[0] for first, second in pairwise(found))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(jumbles(NAMES))
def test_names_are_in_the_text_and_words_are_not_empty(text):
    assert all(name in text for name in entities(text))
    assert all(words(text))
