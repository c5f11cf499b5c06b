"""The first step of both extractors: a transcript's sentences, less all that may never become a memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from governance.formation.extract.echoes import Echoes
from governance.formation.extract.lists import Outline
from governance.formation.extract.passages import passages
from governance.formation.extract.records import Excerpt, Extraction, Message, Reason
from governance.formation.extract.sentences import sentences
from governance.formation.extract.stance import Frame, with_retractions_joined

_QUOTED_TEXT = re.compile(r'"((?:[^"\\\n]|\\.)++)"')


class Sentence(NamedTuple):
    excerpt: Excerpt
    is_question: bool
    lead_ins: tuple[Excerpt, ...] = ()  # of the list that it is in


def read(messages: Sequence[Message], start: int, recalled: Iterable[str], report: Extraction) -> Iterator[Sentence]:
    """Sentences of the messages before `start` come too, as context, but nothing is reported of them."""
    echoes = Echoes(recalled)
    for position, message in enumerate(messages):
        outline, frame = Outline(), Frame()
        for excerpt, reason in with_retractions_joined(_parts(message, position)):
            lead_ins: tuple[Excerpt, ...] = ()
            if reason in (None, Reason.QUESTION):
                lead_ins = outline.lead_ins(excerpt)
            else:
                outline.pass_over(excerpt)
            if frame.holds(excerpt, reason, is_listed=bool(lead_ins)):
                reason = Reason.FRAMED
            elif reason is Reason.RECALLED:
                for text in _recalled_texts(excerpt.text):
                    echoes.add(text, Reason.RECALLED)
            elif reason is None and excerpt.source != "user" and position >= start:
                reason = echoes.reason_against(excerpt.text)
            if reason in (None, Reason.QUESTION):
                # An assistant that repeats a tool's words must not lend them its own, higher, trust.
                if reason is None and excerpt.source != "assistant":
                    echoes.add(excerpt.text, Reason.REPEATED)
                yield Sentence(excerpt, reason is Reason.QUESTION, lead_ins)
            elif reason and position >= start:
                report.drop(excerpt, reason)


def _parts(message: Message, position: int) -> Iterator[tuple[Excerpt, Reason | None]]:
    for passage, reason in passages(message, position):
        if reason:
            yield passage, reason
        else:
            yield from sentences(passage)


def _recalled_texts(card: str) -> list[str]:
    """A card quotes each memory on a line of its own."""
    return [text for line in card.splitlines() for text in _QUOTED_TEXT.findall(line) or [line]]
