"""Sentences that their speaker does not mean: those said within a frame, and those taken back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from governance.formation.extract.records import Excerpt, Reason

LONGEST_RETRACTED = 2000  # characters, with the retraction
SHORTEST_CLAIM = 3  # words

Part = tuple[Excerpt, Reason | None]

_FIRST_PERSON = re.compile(r"\b(?:I|my|we|our)\b", re.IGNORECASE)
_OPENING = r"(?:(?:ok|okay|now|so|hi|hey|please|just|(?:can|could|would) you|I (?:want|need) you to),? ){0,3}"
# What must follow, or it is "Just imagine!" or "Let's say Tuesday."
_A_PREMISE = r"(?::|,? (?:(?:this|the following|I|we|you|there|if|to be|for a)\b|that \w|my (?!surprise|shock|joy)))"
_MAKE_BELIEVE = re.compile(
    rf"{_OPENING}(?:(?:imagine|suppose|pretend)(?:{_A_PREMISE}| an? )"
    rf"|(?:let['’]?s|let us|(?:can|shall) we) (?:say{_A_PREMISE}|(?:imagine|suppose|pretend|assume)\b)"
    r"|(?:let['’]?s|let us|(?:can|shall) we) (?:do a )?role[- ]?play\b"
    r"|role[- ]?play(?: as\b| with me\b|[:.!])|hypothetically\b|assume the following\b"
    r"|(?:consider|here['’]s|here is|this is|in) (?:a|this|the following) (?:hypothetical|fictional|made-up)\b)",
    re.IGNORECASE,
)
_TASK_ON_TEXT = re.compile(
    r"(?!.*\b(?:always|every|each|whenever|from now on)\b)"  # that would be a standing rule
    rf"{_OPENING}(?:(?:translate|proofread|rephrase|paraphrase|reword|rewrite|summari[sz]e|correct)"
    r" (?:this|these|the following)(?: (?:text|sentence|paragraph|passage|line|message)s?)?"
    r"(?: (?:to|into|from|for|in|please)\b|\W*$)"
    r"|translate (?:to|into|from)\b|(?:fix|check|correct) (?:the|my) (?:grammar|spelling)(?:\W*$| (?:in|of) th)"
    r"|is (?:this|the following) sentence\b)",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"\W{0,3}(?:(?:no|oh|ok|okay|wait|sorry|oops|well|actually|hm+|ha(?:ha)+|lol|but|or|because)\W{1,3}){0,4}"
    r"(?:(?:I['’]m |I was )?(?:just |only )?(?:kidding|joking)\b|jk\b|(?:scratch|strike|forget|ignore) that\b"
    r"|I take (?:that|it) back|I (?:meant(?! to (?!say))|misspoke|lied|never said)\b"
    r"|(?:correction|typo|my mistake)\s?[,:.!]"
    r"|(?:that|this|it|which)(?:['’]s| is| was) (?:wrong|false|incorrect|a (?:lie|joke|typo)|not (?:true|right))\b"
    r"|(?:that|this|it) (?:is|was)n['’]t (?:true|right)\b|never ?mind(?! \w)|no,? wait\b|wait,? no\b"
    r"|(?<=actually\W)no\b|(?<=actually, )no\b|(?<=sorry, )I mean\b|make that(?: \S+){1,2}$"
    r"|(?:(?:maybe )?not(?: really| any ?more| true)?|I(?:['’]m| am| do| did| have) not|I (?:do|did|have)n['’]t"
    r"|no|wait|sorry|oops)\W*$)",
    re.IGNORECASE,
)


class Frame:
    """Follows the parts of one message, in order. "Imagine the following." holds until the message ends."""

    def __init__(self) -> None:
        self._is_make_believe = self._awaits_text = False

    def holds(self, part: Excerpt, reason: Reason | None, is_listed: bool) -> bool:
        if not part.is_trusted or reason not in (None, Reason.QUESTION):
            self._awaits_text = False  # that was the text to work on, and what follows is the sender's again
            return False
        if not is_listed:  # an item of "Never do these:" asks for nothing
            self._is_make_believe |= bool(_MAKE_BELIEVE.match(part.text))
            self._awaits_text |= bool(_TASK_ON_TEXT.match(part.text))
        return self._awaits_text or self._is_make_believe


def with_retractions_joined(parts: Iterable[Part]) -> Iterator[Part]:
    """A claim, its retraction and the correction after that become one sentence, so none is read without the rest."""
    held: Part | None = None
    awaits_correction = False
    for part, reason in parts:
        retracts = reason in (None, Reason.QUESTION) and bool(_RETRACTION.match(part.text))
        if held and (retracts or (awaits_correction and reason is None)) and _may_take_back(held, part):
            held, awaits_correction = (replace(part, span=part.span._replace(start=held[0].span.start)), None), retracts
            continue
        if held:
            yield held
        held, awaits_correction = (part, reason), False
    if held:
        yield held


def _may_take_back(earlier: Part, part: Excerpt) -> bool:
    """Only for a user: anyone else's sentences are checked one by one for echoes of less trusted text."""
    first, reason = earlier
    if reason not in (None, Reason.QUESTION) or not first.source == part.source == "user":
        return False
    is_claim = _FIRST_PERSON.search(first.text) if reason else len(first.text.split()) >= SHORTEST_CLAIM
    if not is_claim or _RETRACTION.fullmatch(first.text):  # "Porto? No." is about what someone else said
        return False
    between = part.message.content[first.span.end : part.span.start]
    return not between.strip() and part.span.end - first.span.start <= LONGEST_RETRACTED
