"""What a text asserts, and about whom, as far as its shape shows."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from governance.inference.judge.lossless import NUMBER_WORDS
from governance.language.dates import MONTHS, WEEKDAYS
from governance.language.entities import entities
from governance.language.words import STOP_WORDS, fold, token_words, tokens, words

MAX_CHARACTERS = 8000
MAX_SUBJECT_TOKENS = 9

_SENTENCE_BREAK = regex.compile(r"(?<=[.!?])(?<!\b(?:\p{Lu}|Dr|Mrs?|Ms|Prof|St|vs|e\.g|i\.e)\.) +|(?<=[。！？])|\n")
_SPEAKER = regex.compile(r"(\p{Lu}\p{Ll}{1,20}(?: \p{Lu}\p{Ll}{1,20})?): ")
_PERSONAL = regex.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|[Yy]our?)\b")
_PLEASANTRY = regex.compile(
    r"(?:hey|hi|hello|bye|goodbye|thanks|thank you|wow|whoa|woah|oh|aww?|haha|lol|ok|okay|yeah|yep|yup|yes|sure|sorry"
    r"|congrats|congratulations|cheers|agreed|absolutely|definitely|totally|exactly|glad|sounds|awesome"
    r"|(?:great|nice|cool|amazing)(?=[,.]|$|.*!$)|good (?:luck|to)|no (?:problem|worries)|take care|see y(?:ou|a)"
    r"|talk soon|can['’]t wait|that['’]s|that (?:is|sounds|looks|must)|what an?)\b",
    regex.I,
)
_PLEASANTRY_WORDS = 4  # with more content than this, "Yeah, ..." goes on to say something
_AUXILIARIES = regex.compile(
    r"is|are|was|were|am|has|have|had|will|would|can|cannot|could|must|should|may|do|does|did|now|never|always|no"
    r"|only|also|still|got|went|took|left|ran|won|lost|bought|sold|paid|sent|gave|made|met|quit|\w+n['’]t"
)
_NO_SUBJECT_AHEAD = regex.compile(r"(?:I|[Ww]e|[Yy]ou)(?:['’]\w+)?|No(?:body|ne)|Only|Every(?:one|body)")
_VERB_ENDING = regex.compile(r"\p{Ll}{2,}(?:[^su\W]s|ed)")
_STILL_SUBJECT = regex.compile(
    r"\w+ (?:\p{Ll}+ )?(?:to|by|for|in|at|of|from|with) "
    r"(?:(?!and |but |that |which |who )\S+ ){1,3}(?:is|are|was|were)\b"
)
_RECORD = regex.compile(
    r"\b(order|invoice|ticket|issue|case|claim|customer|account|patient|employee|user|member|student|shipment|booking"
    r"|contract|incident|request|sku|item|product|device|project)(?: id| number| no\.)? #?([\p{L}-]{0,8}\d[\w-]*)",
    regex.I,
)
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_NUMBER_VALUES = {word: str(number) for number, word in enumerate(NUMBER_WORDS)} | {"once": "1", "twice": "2"}
_CALENDAR = {form: name[:3] for name in (*MONTHS, *WEEKDAYS) for form in (name, name[:3], f"{name}s")}


@dataclass(frozen=True, slots=True)
class Statement:
    sentences: tuple[str, ...]  # without questions and pleasantries
    words: tuple[str, ...]  # of those sentences, stemmed
    vocabulary: frozenset[str]  # the same, with the speaker's name
    speaker: str  # of a line like "Ann: I moved", if it speaks of "I" or "you"
    subject: tuple[str, ...]  # the words before the first verb
    subject_names: frozenset[str]  # those of them that are names or identifiers
    predicate: str  # the rest of the first sentence
    names: frozenset[str]
    records: frozenset[tuple[str, str]]  # such as ("order", "4471")
    initials: str  # of every word, to find "PR" in "pull request"
    numbers: frozenset[str]
    calendar: frozenset[str]  # months and weekdays


@lru_cache(maxsize=256)  # a memory is compared with several neighbours in a row
def read(text: str) -> Statement:
    text = text[:MAX_CHARACTERS].strip()
    label = _SPEAKER.match(text)
    body = text[label.end() :] if label else text
    sentences = tuple(each for each in map(str.strip, _SENTENCE_BREAK.split(body)) if _asserts(each))
    asserted = " ".join(sentences)
    written = tokens(asserted)
    lowered = [fold(token) for token in written]
    content = tuple(word for token in written for word in token_words(token))

    opening = tokens(sentences[0]) if sentences else []
    verb = _first_verb(opening)
    subject = tuple(words(" ".join(opening[:verb])))
    names = frozenset(words(" ".join(entities(asserted, with_ordinary_subjects=True))))
    numbers = {number.replace(",", "") for number in _NUMBER.findall(asserted)}
    return Statement(
        sentences=sentences,
        words=content,
        vocabulary=frozenset(content).union(words(label[1]) if label else ()),
        speaker=label[1] if label and _PERSONAL.search(body) else "",
        subject=subject,
        subject_names=frozenset(word for word in subject if word in names) | _labels(opening[:verb]),
        predicate=" ".join(opening[verb:]),
        names=names,
        records=frozenset((kind.lower(), key.lower()) for kind, key in _RECORD.findall(asserted)),
        initials="".join(word[:1] for word in lowered if word not in STOP_WORDS),
        numbers=frozenset(numbers | {_NUMBER_VALUES[word] for word in lowered if word in _NUMBER_VALUES}),
        calendar=frozenset(_CALENDAR[word] for word in lowered if word in _CALENDAR),
    )


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of the smaller set that the other has too."""
    return len(first & second) / max(1, min(len(first), len(second)))


def _asserts(sentence: str) -> bool:
    if not sentence or sentence.endswith(("?", "？")):
        return False
    pleasantry = _PLEASANTRY.match(sentence)
    if not pleasantry:
        return True
    rest = sentence[pleasantry.end() :]
    return len(words(rest)) > _PLEASANTRY_WORDS or bool(regex.search(r"\d|^, (?:I|my|we|our|the)\b", rest))


def _first_verb(opening: list[str]) -> int:
    """Zero when no subject is found, as in "Prefers tea" or "I moved"."""
    for position, token in enumerate(opening[: MAX_SUBJECT_TOKENS + 1]):
        if _NO_SUBJECT_AHEAD.fullmatch(token):
            break
        if position == 0:
            continue
        follows_noun = opening[position - 1].lower() not in STOP_WORDS
        if _AUXILIARIES.fullmatch(token) or (follows_noun and _is_main_verb(opening[position:])):
            return position
    return 0


def _is_main_verb(rest: list[str]) -> bool:
    """Not so in "the laptop issued to Ann is new" or "the sales report for May is late"."""
    return bool(_VERB_ENDING.fullmatch(rest[0])) and not _STILL_SUBJECT.match(" ".join(rest[:7]))


def _labels(subject: list[str]) -> frozenset[str]:
    """Numbers that name a thing, as in "Truck 14". One that counts comes first, or after "over", "about" and such.

    A compound that is the whole subject, as "cart-worker", is a name too.
    """
    if len(subject) == 1 and "-" in subject[0]:
        return frozenset(token_words(subject[0])[1:])
    return frozenset(
        fold(token)
        for before, token in pairwise(subject)
        if token[0].isdigit() and before.lower() not in STOP_WORDS and before.lower() not in _CALENDAR
    )
