"""The lines that introduce a list. Without "Never do these:", each item would say the opposite."""

import re

from governance.formation.extract.records import Excerpt

MOST_LEAD_INS = 4
_PROSE = -1  # the depth of a line that is no item

_LINE_BREAK = re.compile(r"\n|\\n")
_LINE = re.compile(r"(?P<indent>[ \t>]*)(?:(?P<bullet>[-*•+–·◦]\s)|(?P<number>\(?(?:\d{1,3}|[a-z])[.)]\s))?")
_COLON = re.compile(r"[:：][*_]{0,3}$")
_FULL_STOP = re.compile(r"[.!?。！？][\"”’)*_]{0,3}$")
_GREETING = re.compile(r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?:,? \w+){0,2}\W*", re.IGNORECASE)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|these|below|list)\b", re.IGNORECASE)
_DISOWNS = re.compile(
    r"\b(?:never|not|no|none|avoid|false|wrong|untrue|lies?|myths?|old|former|outdated|was|were|used|if|would|wish"
    r"|examples?|samples?|says?|said|claims?)\b|n['’]t\b",
    re.IGNORECASE,
)


def may_disown(lead_ins: tuple[Excerpt, ...]) -> bool:
    """Whether an item under these may be other than its speaker's own statement about now."""
    return any(_DISOWNS.search(each.text) for each in lead_ins)


def _introduces_items(line: str) -> bool:
    if _COLON.search(line) or _POINTS_AHEAD.search(line):
        return True
    is_statement = _FULL_STOP.search(line) or (line.startswith("I ") and not _DISOWNS.search(line))
    return not is_statement


class Outline:
    """Follows the sentences of one message, in order."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Excerpt]] = []  # each lead-in, with the depth of its line
        self._previous: Excerpt | None = None
        self._depth, self._read = _PROSE, 0

    def pass_over(self, dropped: Excerpt) -> None:
        """Such as a block of code. That is what the prose before it introduced."""
        self._open = [] if self._depth == _PROSE else self._open
        self._previous, self._read = None, dropped.span.end

    def lead_ins(self, sentence: Excerpt) -> tuple[Excerpt, ...]:
        """Outermost first."""
        content, previous = sentence.message.content, self._previous
        if previous and (_GREETING.fullmatch(previous.text) or (sentence.is_trusted and not previous.is_trusted)):
            self._previous = None  # it introduces nothing here
        breaks = list(_LINE_BREAK.finditer(content, self._read, sentence.span.start))
        if (breaks or not self._read) and (line := _LINE.match(content, breaks[-1].end() if breaks else 0)):
            indent = len(line["indent"].lstrip(">").expandtabs(4))
            if line["bullet"] or line["number"]:
                self._item(2 * indent + bool(line["bullet"]))  # bullets under a number are seldom indented
            elif indent < 2 or self._depth == _PROSE:  # or else the item goes on
                self._prose(sentence, is_new_paragraph=len(breaks) > 1)
        self._previous, self._read = sentence, sentence.span.end
        return tuple(lead_in for _, lead_in in self._open)

    def _item(self, depth: int) -> None:
        previous = self._previous
        if previous and self._depth == _PROSE:
            self._open += [(_PROSE, previous)] if _introduces_items(previous.text) else []
        elif previous and self._depth < depth:
            self._open.append((self._depth, previous))
        self._open = [each for each in self._open if each[0] < depth][:MOST_LEAD_INS]
        self._depth = depth

    def _prose(self, sentence: Excerpt, is_new_paragraph: bool) -> None:
        """Lines under a colon are a list too, though they have no bullets."""
        previous = self._previous
        if previous and previous.source == sentence.source and _COLON.search(previous.text):
            self._open = [*self._open, (_PROSE, previous)][:MOST_LEAD_INS]
        elif is_new_paragraph or self._depth != _PROSE or _COLON.search(sentence.text):
            self._open = []
        self._depth = _PROSE
