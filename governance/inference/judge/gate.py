"""The cheap tests, which spare the judge most pairs."""

import regex

from governance.inference.judge.statement import Statement, overlap, read

COSINE_FLOOR = 0.3
# Long texts and turns of a conversation are close by topic alone, so they need more.
SHORT_WORDS = 12
SHORT_TURN_WORDS = 4
LONG_COSINE_FLOOR = 0.55
LONG_OVERLAP_FLOOR = 0.35

# A role with one holder: "Ann is the treasurer" and "Bo is the treasurer" compete, though their subjects differ.
_SOLE_ROLE = regex.compile(
    r"\b(?:(?:is|are|be|as|became) (?:now )?(?:the|our|my|\w+['’]s|on call|in charge|responsible|head|[A-Z]{3})"
    r"|(?:lead|own|manage|chair|head|run|handle|maintain|supervise|host)s(?! (?:an?|on|in|at|every|\d+)\b)"
    r"|won|replace[ds]|(?:took|taken|takes|taking) over|instead)\b"
)
_VAGUE_MODIFIERS = frozenset({"main", "primari", "biggest", "chief", "top", "current", "new", "usual", "regular"})


def worth_judging(first: str, second: str, cosine: float) -> bool:
    if cosine < COSINE_FLOOR:
        return False
    earlier, later = read(first), read(second)
    if not earlier.sentences or not later.sentences:
        return False
    return _close_enough(earlier, later, cosine) and not subjects_differ(earlier, later)


def subjects_differ(first: Statement, second: Statement) -> bool:
    if first.speaker and second.speaker and first.speaker != second.speaker:
        return True
    return _records_differ(first, second) or _names_differ(first, second) or _siblings_differ(first, second)


def _close_enough(first: Statement, second: Statement, cosine: float) -> bool:
    shorter, longer = sorted((len(first.words), len(second.words)))
    in_conversation = bool(first.speaker or second.speaker)
    if longer <= (SHORT_TURN_WORDS if in_conversation else SHORT_WORDS):
        return True
    if overlap(frozenset(first.words), frozenset(second.words)) < LONG_OVERLAP_FLOOR:
        return False
    return cosine >= LONG_COSINE_FLOOR or (shorter <= SHORT_WORDS and not in_conversation)


def _records_differ(first: Statement, second: Statement) -> bool:
    """As with order 4471 and order 4472, unless that number is what is being stated of a subject."""
    kinds = {kind for kind, _ in first.records - second.records} & {kind for kind, _ in second.records - first.records}
    same_named_subject = first.subject_names and first.subject == second.subject
    return bool(kinds) and not same_named_subject


def _names_differ(first: Statement, second: Statement) -> bool:
    if all(_mentions(second, name) for name in first.subject_names):
        return False
    if all(_mentions(first, name) for name in second.subject_names):
        return False
    if not _SOLE_ROLE.search(first.predicate) and not _SOLE_ROLE.search(second.predicate):
        return True
    roles = [each.vocabulary.difference(each.subject) for each in (first, second)]
    elsewhere = (first.names & roles[0]) - second.vocabulary and (second.names & roles[1]) - first.vocabulary
    return bool(elsewhere) or overlap(*roles) <= 0.5


def _siblings_differ(first: Statement, second: Statement) -> bool:
    """As with "the checkout service" and "the catalog service". Saying the same of both may be a rewording."""
    if len(first.subject) < 2 or len(first.subject) != len(second.subject) or first.predicate == second.predicate:
        return False
    changed = [(one, other) for one, other in zip(first.subject, second.subject, strict=True) if one != other]
    if len(changed) != 1 or first.subject[-1] != second.subject[-1]:
        return False
    one, other = changed[0]
    mentioned = _mentions(second, one) or _mentions(first, other)
    same_verb = first.predicate.split()[0] == second.predicate.split()[0]
    return same_verb and not (mentioned or _VAGUE_MODIFIERS & {one, other})


def _mentions(statement: Statement, word: str) -> bool:
    """In full or abbreviated, as "prod" for "production", "PR" for "pull request" or "v3" for "3"."""
    if word in statement.vocabulary or word.removeprefix("v") in statement.numbers:
        return True
    if not word.isalpha() or len(word) < 2:
        return False
    return word in statement.initials or any(other.startswith(word) for other in statement.subject)
