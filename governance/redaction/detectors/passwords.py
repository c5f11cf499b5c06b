"""Secrets known by what introduces them: an assignment, a header, a command's option or a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from governance.language.common import is_common
from governance.redaction.detectors import codes, nearby_secrets
from governance.redaction.detectors.keys import REFERENCE
from governance.redaction.detectors.password_words import (
    AFTER_ACCOUNT,
    ANY_PASSWORD,
    ASSIGNS,
    BARE,
    CHANGES,
    CLAUSE_END,
    CODE,
    DESCRIBES,
    DIGRESSES,
    FIXED_FORMS,
    FOLLOWS,
    GROUPED,
    HINTS,
    INFLECTED,
    KIND_OF_KEY,
    LABEL,
    NOT_SECRET,
    NOT_SECRET_KEY,
    ORDINARY,
    OWNED,
    PIN,
    QUOTED,
    SAYS,
    SETTING,
    SPOKEN,
    USED,
    WORDS,
)
from governance.redaction.folding import lower
from governance.redaction.placeholders import MASK, Span

LONGEST_GUESS = 100


class Candidate(NamedTuple):
    """A value after a label, as in `before` "my ", `label` "password", `joint` " is "."""

    text: str
    start: int
    end: int
    before: str
    label: str
    joint: str
    link: re.Pattern[str]  # the pattern that matched the joint
    is_quoted: bool

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, "secret")


def find(text: str) -> Iterator[Span]:
    lowered = lower(text)
    for hint, form in FIXED_FORMS:
        for match in form.finditer(text) if hint in lowered else ():
            if not REFERENCE.fullmatch(match[1]) and not CODE.fullmatch(match[1]) and MASK not in match[1]:
                yield Span(*match.span(1), "secret")
    yield from nearby_secrets.find(text, lowered)
    if lowered.isascii() and not any(hint in lowered for hint in HINTS):
        return
    yield from codes.find(lowered)
    read = 0
    for label in LABEL.finditer(lowered):
        if label.start() >= read and (claim := next(filter(None, _claims(text, label)), None)):
            # Judged on its start alone, a very long value is removed to its end.
            is_cut = claim.end - claim.start >= LONGEST_GUESS - 8 and not text.startswith(("'", '"', "`"), claim.end)
            rest = BARE.match(text, claim.end) if is_cut else None
            read = rest.end() if rest else claim.end
            yield claim._replace(end=read)


def is_remark(value: str) -> bool:
    """Said about a secret, or the name of one, where a table could have held the secret itself."""
    opens_ordinarily = not ORDINARY.isdisjoint(value.lower().split()[:1])
    return (opens_ordinarily and not any(map(str.isdigit, value))) or bool(CODE.fullmatch(value))


def _claims(text: str, label: re.Match[str]) -> Iterator[Span | None]:
    """What follows the label, read in each way that it may be joined to its value."""
    before = label.string[max(0, label.start() - 30) : label.start()]
    if label["token"] and NOT_SECRET_KEY.search(before):
        return
    judge = _password if AFTER_ACCOUNT.search(before + label[0]) else JUDGES[str(label.lastgroup)]
    joints = [link.match(label.string, label.end()) for link in (ASSIGNS, SAYS, FOLLOWS, DIGRESSES)]
    if CHANGES.search(before):  # in "changed it to X as the old one was weak", the joint is not all up to "was"
        joints.insert(0, SAYS.fullmatch(label.string, label.end(), label.end() + len(" to ")))
    for joint in joints:
        if joint and (candidate := _candidate(text, before, label, joint)):
            yield _grouped(candidate) or _setting(candidate) or judge(candidate)


def _candidate(text: str, before: str, label: re.Match[str], joint: re.Match[str]) -> Candidate | None:
    if quoted := QUOTED.match(text, joint.end()):
        start, end = quoted.span(2)
        written = quoted[2]
    elif bare := (SPOKEN if " is" in joint[0] else BARE).match(text, joint.end(), joint.end() + LONGEST_GUESS):
        written = bare[0].lstrip("\"'`")
        start = bare.end() - len(written)
        end = start + len(written.rstrip(".,;:}\"'`?" if "(" in written else ".,;:)}\"'`?"))
    else:
        return None
    value = text[start:end]
    if (len(value) < 3 and not quoted) or MASK in value or REFERENCE.fullmatch(written) or REFERENCE.fullmatch(value):
        return None
    if re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|arn:.*", value):  # the name of a secret
        return None
    is_quoted_key = joint.re is ASSIGNS and joint[0].startswith(("'", '"'))
    if is_quoted_key and not quoted and re.fullmatch(r"[A-Za-z_]+", value):  # {"password": variable}
        return None
    return Candidate(text, start, end, before, label[0], joint[0], joint.re, is_quoted=bool(quoted))


def _grouped(candidate: Candidate) -> Span | None:
    groups = GROUPED.match(candidate.text, candidate.start)
    if not groups or (candidate.label == "key" and not KIND_OF_KEY.search(candidate.before)):
        return None
    return Span(*groups.span(), "secret") if ORDINARY.isdisjoint(groups[0].lower().split()) else None


def _setting(candidate: Candidate) -> Span | None:
    """In an environment variable even a plain word is a value, not a name."""
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z\d-]+", candidate.value) and candidate.value.lower() not in ORDINARY
    start = candidate.start - candidate.is_quoted
    is_set = SETTING.search(candidate.text, max(0, start - 14), start)
    is_phrase = candidate.is_quoted and re.fullmatch(r"\w+(?: \w+)+", candidate.value)
    return candidate.span if is_set and (is_word or is_phrase) else None


def _pin(candidate: Candidate) -> Span | None:
    digits = PIN.match(candidate.text, candidate.start)
    return Span(*digits.span(), "secret") if digits else None


def _phrase(candidate: Candidate) -> Span | None:
    phrase = WORDS.match(candidate.text, candidate.start)
    if phrase and not candidate.is_quoted and candidate.link in (ASSIGNS, SAYS):
        first, second = phrase[0].lower().split()[:2]
        is_remark = second in ORDINARY or (first in ORDINARY and first != "correct")
        if not is_remark or phrase[0].count(" ") >= 11:
            return Span(*phrase.span(), "secret")
    return _password(candidate)


def _token(candidate: Candidate) -> Span | None:
    value = candidate.value
    if " " in value or NOT_SECRET.fullmatch(value) or CODE.fullmatch(value):
        return None
    is_named = candidate.label in ("secret", "token", "pass", "bearer", "salt") or KIND_OF_KEY.search(candidate.before)
    has_digit = any(map(str.isdigit, value))
    is_mixed = has_digit and any(map(str.isalpha, value))
    if is_named and candidate.link in (ASSIGNS, SAYS):
        is_setting = candidate.link is ASSIGNS and (candidate.is_quoted or candidate.before.endswith("_"))
        is_jumbled = len(re.findall(r"[a-z][A-Z]", value)) > len(value) / 6
        is_secret = (is_mixed and len(value) >= 6) or (len(value) >= 10 and (is_setting or has_digit or is_jumbled))
    else:
        has_long_run = re.search(r"(?=[A-Za-z]{0,20}\d)[A-Za-z0-9]{13}", value)
        is_secret = is_mixed and len(value) >= 16 and bool(has_long_run or (is_named and len(value) > 20))
    return candidate.span if is_secret else None


def _password(candidate: Candidate) -> Span | None:
    value, link = candidate.value, candidate.link
    if candidate.is_quoted and (link in (ASSIGNS, SAYS) or candidate.before.endswith(("with ", "--"))):
        return candidate.span
    if value.isdigit() and (digits := _pin(candidate)):
        return digits
    is_stated = re.search(" is| be |'s", candidate.joint) and OWNED.search(candidate.before)
    is_code = CODE.fullmatch(value) and not is_stated and not (" is" in candidate.joint and value.istitle())
    if (is_stated or " is " in candidate.joint or candidate.joint == ": ") and (words := _several_words(candidate)):
        return words
    if NOT_SECRET.fullmatch(value) or value.lower().rstrip("!") in ORDINARY or is_code:
        return None
    if re.search(r"[\d!@#$%^&*+~]", value.rstrip("!").strip("*")):
        return candidate.span if len(value) >= 4 else None
    return candidate.span if _is_plain_word_secret(candidate, bool(is_stated)) else None


def _several_words(candidate: Candidate) -> Span | None:
    """A password of a few plain words, which ends with its clause."""
    run = re.match(r"[A-Za-z]+(?: [A-Za-z]+| \d+){1,4}", candidate.text[candidate.start : candidate.start + 80])
    if not run or not CLAUSE_END.match(candidate.text, candidate.start + run.end()):
        return None
    words = run[0].lower().removeprefix("correct ").split()
    is_remark = INFLECTED.fullmatch(words[0]) or not ORDINARY.isdisjoint(words)
    return None if is_remark else Span(candidate.start, candidate.start + run.end(), "secret")


def _is_plain_word_secret(candidate: Candidate, is_stated: bool) -> bool:
    """A word with no digit or symbol may as well be a variable, or the rest of the sentence."""
    value, joint, after = candidate.value, candidate.joint, candidate.text[candidate.end : candidate.end + 12]
    if candidate.link is ASSIGNS and "=" in joint:
        return " " not in joint or bool(re.match(r"[ \t]*(?:\n|$)", after) and "_" not in value)
    if _is_made_up(candidate):
        return True
    if candidate.link is DIGRESSES or INFLECTED.fullmatch(value.rstrip("!")):
        return False
    if candidate.link is SAYS and ANY_PASSWORD.search(candidate.before):
        return False
    if candidate.link is FOLLOWS:
        is_used = USED.search(candidate.before) and len(value) >= 6 and re.match(r"\)|\.?(?:\n|$)", after)
        return bool(is_used) or candidate.before.endswith(("--", " -"))
    if joint.endswith(" to ") and not CHANGES.search(candidate.before + joint):
        return False
    ends_clause = CLAUSE_END.match(after) or after.startswith(("</", '"', "'")) or value.endswith("!")
    return bool(is_stated or ends_clause or re.search(r"[a-z][A-Z]|-.+-", value))


def _is_made_up(candidate: Candidate) -> bool:
    """No everyday word, where a password would stand: "was ilovejake lol", "ana, pw popcornnight"."""
    value = candidate.value.rstrip("!")
    if re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value):
        return ORDINARY.isdisjoint(value.split("-"))
    if not re.fullmatch(r"[A-Za-z]{6,}", value) or is_common(value) or DESCRIBES.fullmatch(value):
        return False
    if candidate.link is FOLLOWS:
        return bool(
            re.search(r"(?:^|[,\n/(]) ?\Z", candidate.before) and CLAUSE_END.match(candidate.text, candidate.end)
        )
    if candidate.link is ASSIGNS:
        return candidate.joint.startswith(":") and bool(CLAUSE_END.match(candidate.text, candidate.end))
    is_english = candidate.label.startswith("p") and re.search(r"\b(?:is|was|be|to)\b", candidate.joint)
    return bool(is_english) and not ANY_PASSWORD.search(candidate.before)


JUDGES = {"phrase": _phrase, "password": _password, "pin": _pin, "token": _token}
