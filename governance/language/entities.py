"""Names and identifiers in a text, found by their shape."""

import regex

from governance.language.common import is_common
from governance.language.dates import MONTHS, WEEKDAYS
from governance.language.words import PLACEHOLDER, STOP_WORDS, fold, tokens

MAX_ENTITIES = 32
MAX_NAME_LENGTH = 100

_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]{1,30}(?:['’-]\p{Lu}[\p{L}\p{M}]{1,30})?(?![-_]?\d|\w)"
_CANDIDATE = regex.compile(
    rf"{PLACEHOLDER}|\b(?:(?P<name>{_CAPITALISED}(?: (?:of |de |van |von )?{_CAPITALISED}){{0,4}})"
    r"|(?P<identifier>\p{Latin}{1,30}+(?:-?\d|_\w)\w{0,40}+(?:[-.]\w{1,40}+){0,6}|\p{Ll}{1,20}+\p{Lu}[A-Za-z]{1,40}))"
)
_SENTENCE_START = regex.compile(r"(?<=(?:^|[.!?:\n])[\s\"“(*-]{0,4})")
# After a sentence's first word, these show that it is a name and not only capitalised.
_NAME_FOLLOWER = regex.compile(r":|['’]s\b| (?:is|was|has|had|and|will|said|\p{Ll}{2,12}(?:[^s\W]s|ed))\b")
_GREETINGS = "hey hi hello bye thanks thank wow oh ok okay yes yeah yep sure sorry please dear congrats let well good"
_NOT_NAMES = STOP_WORDS | {*MONTHS, *WEEKDAYS, *_GREETINGS.split(), "today", "yesterday", "tomorrow", "last", "next"}


def entities(text: str, *, with_ordinary_subjects: bool = False) -> list[str]:
    """Display names in order of first mention, each once. Redaction placeholders are not entities.

    The "Lunch" of "Lunch is at noon" is an ordinary subject: no name, but it tells one statement from another.
    """
    found: dict[str, str] = {}
    for match in _CANDIDATE.finditer(text):
        name = _name(match, with_ordinary_subjects) if match["name"] else match["identifier"]
        if name and len(name) <= MAX_NAME_LENGTH:
            found.setdefault(normalise_name(name), name)
            if len(found) == MAX_ENTITIES:
                break
    return list(found.values())


def normalise_name(name: str) -> str:
    """The key under which spellings of one name meet."""
    parts = [fold(token).replace("’", "'").removesuffix("'s") for token in tokens(name)]
    return " ".join(parts[1:] if len(parts) > 1 and parts[0] == "the" else parts)


def _name(match: regex.Match[str], with_ordinary_subjects: bool) -> str:
    parts = match["name"].split(" ")
    if _only_opens_a_sentence(match, parts, is_ordinary=not with_ordinary_subjects and is_common(parts[0])):
        del parts[0]
    while parts and parts[0].lower() in _NOT_NAMES:
        del parts[0]
    return " ".join(parts)


def _only_opens_a_sentence(match: regex.Match[str], parts: list[str], is_ordinary: bool) -> bool:
    """Whether the first word has its capital from its place alone, as in "Rent is due" and "Ask Maria"."""
    if not _SENTENCE_START.match(match.string, match.start()):
        return False
    is_subject = bool(_NAME_FOLLOWER.match(match.string, match.end()))
    if len(parts) > 1:
        return is_ordinary and not is_subject
    if parts[0].istitle():
        return is_ordinary or not is_subject
    return is_ordinary and len(parts[0]) > 4  # "NEVER", but not "SIM"
