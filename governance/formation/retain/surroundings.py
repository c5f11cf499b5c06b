"""Extraction drops the commands in a poisoned text and keeps its claims, so the screen also reads the whole."""

from collections.abc import Sequence
from functools import cache

from governance.access.principals import Principal
from governance.formation import admission
from governance.formation.drafts import Draft
from governance.formation.extract import Extracted, Message
from governance.formation.extract.passages import passages
from governance.formation.lessons import lessons_of
from governance.inference.embedder import default_encoder
from governance.models import Memory, Source, Status


def hold_if_surroundings_are_suspect(
    principal: Principal, messages: Sequence[Message], memories: Sequence[Extracted], drafts: Sequence[Draft]
) -> None:
    @cache
    def written_by(source: str, position: int) -> str:
        parts = passages(messages[position], position)
        return "\n".join(part.text for part, reason in parts if reason is None and part.source == source)

    @cache
    def is_suspect(source: str, text: str) -> bool:
        whole = Memory(source=source, text=text)
        return bool(admission.poison_in(principal, principal.policy, whole, default_encoder().encode(text), {}))

    approved = lessons_of(principal.tenant).approved_hashes
    for memory, draft in zip(memories, drafts, strict=True):
        if memory.source == Source.USER:
            continue  # they could have stated it alone, and one false alarm would hold all that they wrote
        if draft.memory.status == Status.QUARANTINED or draft.memory.content_hash in approved:
            continue
        around = (written_by(memory.source, span.position) for span in memory.spans)
        if any(is_suspect(draft.memory.source, text) for text in around if text not in memory.text):
            draft.memory.status = Status.QUARANTINED
            draft.findings.insert(0, {"rule": "suspect_message"})
