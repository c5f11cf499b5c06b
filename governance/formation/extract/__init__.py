"""Redacted messages to a few self-contained memories. No database."""

from collections.abc import Iterable, Sequence

from governance.formation.extract.llm import extract_with
from governance.formation.extract.local import extract_locally
from governance.formation.extract.reading import read
from governance.formation.extract.records import Extracted, Extraction, Message
from governance.inference.chat import ChatModel

__all__ = ["Extracted", "Extraction", "Message", "extract"]


def extract(
    messages: Sequence[Message],
    *,
    start: int = 0,
    recalled: Iterable[str] = (),
    owner: str = "",
    chat: ChatModel | None = None,
) -> Extraction:
    """Messages before `start` are only context. `recalled` holds memories that the agent was shown.

    `owner` is the subject of an unnamed user's facts. Leave it empty unless all such users are one person.
    """
    report = Extraction()
    sentences = read(messages, start, recalled, report)
    if chat:
        extract_with(chat, sentences, start, owner, report)
    else:
        extract_locally(sentences, start, owner, report)
    report.dropped.sort(key=lambda each: each.span or (len(messages),))
    return report
