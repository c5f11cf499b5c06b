"""Facts in the few sentence forms that leave no doubt."""

import regex

from governance.formation.extract.records import Excerpt, Fact
from governance.language.dates import MONTHS, WEEKDAYS

_TIMES = "|".join([*MONTHS, *WEEKDAYS])
_NAME = rf"(?-i:\p{{Lu}})[\p{{L}}\p{{M}}'’-]{{1,30}}(?<!\b(?:{_TIMES}))"
_PROPER = rf"(?P<object>{_NAME}(?: {_NAME}){{0,2}})"
_NO_THING = r"(?:it|that|this|them|you|your|how|what|when|to|no|not|none|nothing|neither)\b"
# It stops at a full stop, since a retraction may follow.
_THING = rf"(?P<object>(?!{_NO_THING})[\w+#./-]{{1,30}}(?:(?<!\.) [\w+#./-]{{1,30}}){{0,2}}?)"
_I_AM = r"I(?: am|['’]m)"

# A single-valued fact retires older memories, so its form must be the whole sentence, in the present tense.
_FORMS = [
    (regex.compile(rf"(?:actually,? )?{pattern}(?: now)?[.!]?", regex.IGNORECASE), predicate, single_valued)
    for pattern, predicate, single_valued in [
        (rf"I (?:now |currently )?live in {_PROPER}", "lives_in", True),
        (r"my time ?zone is (?:now )?(?P<object>(?-i:[A-Z])[\w/+:-]{1,30})", "time_zone", True),
        (rf"my name is {_PROPER}", "name", False),
        (rf"I (?:now |currently )?work (?:at|for) {_PROPER}", "works_at", False),
        (rf"{_I_AM} allergic to {_THING}", "allergic_to", False),
        (rf"I (?:really |also )?(?:like|love|enjoy) {_THING}", "likes", False),
        (rf"I (?:hate|dislike|don['’]t like) {_THING}", "dislikes", False),
        (rf"I prefer {_THING}(?: (?:to|over) [\w ]{{1,40}})?", "prefers", False),
        (rf"I speak {_PROPER}", "speaks", False),
        (rf"(?:I|we) (?:now )?use {_THING}(?: for [\w ]{{1,40}})?", "uses", False),
        (rf"(?:I|we)(?: have|['’]ve)? (?:moved|switched|migrated) from (?-i:\p{{Ll}})\S* to {_THING}", "uses", False),
    ]
]


def stated_fact(sentence: Excerpt, owner: str) -> Fact | None:
    """`owner` stands for a user who has no name. It is empty where several such users may write."""
    subject = sentence.speaker or owner
    if sentence.source != "user" or not subject:
        return None
    for pattern, predicate, single_valued in _FORMS:
        if match := pattern.fullmatch(sentence.text):
            return Fact(subject, predicate, match["object"].rstrip("."), single_valued)
    return None
