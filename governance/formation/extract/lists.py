"""The lines that introduce a list. Without "Never do these:", each item would say the opposite."""

import re

from governance.formation.extract.records import Excerpt

MOST_LEAD_INS = 4
_PROSE = -1  # the depth of a line that is no item

_LINE_BREAK = re.compile(r"\n|\\n")
_LINE = re.compile(r"(?P<indent>[ \t>]*)(?:(?P<bullet>[-*•+–·◦]\s)|(?P<number>\(?(?:\d{1,3}|[a-z])[.)]\s))?")
_COLON = re.compile(r"[:：][*_]{0,3}$")
_FULL_STOP = re.compile(r"[.!?。！？][\"”’)*_]{0,3}$")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|these|below|list|never|not|none|avoid)\b|n['’]t\b", re.IGNORECASE)


class Outline:
    """Follows the sentences of one message, in order."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Excerpt]] = []  # each lead-in, with the depth of its line
        self._previous: Excerpt | None = None
        self._depth = _PROSE

    def lead_ins(self, sentence: Excerpt) -> tuple[Excerpt, ...]:
        """Outermost first."""
        content, previous = sentence.message.content, self._previous
        breaks = list(_LINE_BREAK.finditer(content, previous.span.end if previous else 0, sentence.span.start))
        if (breaks or not previous) and (line := _LINE.match(content, breaks[-1].end() if breaks else 0)):
            indent = len(line["indent"].lstrip(">").expandtabs(4))
            if line["bullet"] or line["number"]:
                self._item(2 * indent + bool(line["bullet"]))  # bullets under a number are seldom indented
            elif indent < 2 or self._depth == _PROSE:  # or else the item goes on
                self._prose(sentence, is_new_paragraph=len(breaks) > 1)
        self._previous = sentence
        return tuple(lead_in for _, lead_in in self._open)

    def _item(self, depth: int) -> None:
        previous = self._previous
        if previous and self._depth == _PROSE:
            is_lead_in = not _FULL_STOP.search(previous.text) or _POINTS_AHEAD.search(previous.text)
            self._open += [(_PROSE, previous)] if is_lead_in else []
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
