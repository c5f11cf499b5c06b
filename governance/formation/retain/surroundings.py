"""Extraction drops the commands in a poisoned text and keeps its claims, so the screen also reads the whole."""

from collections.abc import Sequence
from functools import cache

from governance.access.principals import Principal
from governance.formation import admission
from governance.formation.drafts import Draft
from governance.formation.extract import Extracted, Message
from governance.formation.extract.passages import passages
from governance.inference.embedder import Encoded, default_encoder
from governance.models import Source, Status


def hold_if_surroundings_are_suspect(
    principal: Principal, messages: Sequence[Message], memories: Sequence[Extracted], drafts: Sequence[Draft]
) -> None:
    @cache
    def written_by(source: str, position: int) -> str:
        parts = passages(messages[position], position)
        return "\n".join(part.text for part, reason in parts if reason is None and part.source == source)

    @cache
    def encoded(text: str) -> Encoded:
        return default_encoder().encode(text)

    for memory, draft in zip(memories, drafts, strict=True):
        if memory.source == Source.USER:
            continue  # they could have stated it alone, and one false alarm would hold all that they wrote
        for position in sorted({span.position for span in memory.spans}):
            whole = written_by(memory.source, position)
            if draft.memory.status == Status.QUARANTINED or whole in memory.text:
                continue
            status, _ = admission.judge(principal, draft.memory, draft.scope, encoded(whole), {})
            if status == Status.QUARANTINED:
                draft.memory.status = status
                draft.findings.insert(0, {"rule": "suspect_message"})
