"""Which messages of a call are new. Callers send one turn, the whole conversation, or a window over its end."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC
from itertools import pairwise
from uuid import UUID

from governance.formation.extract.passages import SYSTEM_ROLES, without_insertions
from governance.formation.retain.inputs import MessageInput
from governance.hashing import keyed_digest

Turn = tuple[str, str]  # role and fingerprint


def turn_of(tenant_id: UUID, message: MessageInput) -> Turn:
    said = without_insertions(message.content) or message.content
    at = message.at and message.at.astimezone(UTC)  # a later copy may give the same moment in another zone
    return message.role, keyed_digest(tenant_id, message.role, message.name, said, at)


def new_indexes(stored: Sequence[Turn], sent: Sequence[Turn]) -> list[int]:
    """System prompts change from call to call, so they say nothing of the overlap. Each wording is kept once."""
    spoken = [at for at, (role, _) in enumerate(sent) if role not in SYSTEM_ROLES]
    repeats = _repeats([turn for turn in stored if turn[0] not in SYSTEM_ROLES], [sent[at] for at in spoken])
    known = set(stored)
    prompts = [at for at, turn in enumerate(sent) if turn[0] in SYSTEM_ROLES and turn not in known]
    return sorted(prompts + [at for index, at in enumerate(spoken) if index not in repeats])


def _repeats(stored: list[Turn], sent: list[Turn]) -> set[int]:
    """One familiar message may be a second "yes". Two in their stored order show a copy, up to that point."""
    unmatched = Counter(stored)
    familiar = set()
    for at, turn in enumerate(sent):
        unmatched[turn] -= 1
        if unmatched[turn] >= 0:
            familiar.add(at)
    pairs = set(pairwise(stored))
    copied = [at for at in familiar if at and (sent[at - 1], sent[at]) in pairs]
    if 0 in familiar and (sent[0] == stored[-1] or _starts_over(stored, sent)):
        copied.append(0)
    if copied:  # a regenerated reply follows the one that it replaced, so it is in no such pair
        copied += [at for at in familiar if sent[at] == stored[-1]]
    end = max(copied, default=-1)
    return {at for at in familiar if at <= end}


def _starts_over(stored: list[Turn], sent: list[Turn]) -> bool:
    """Whether this is the conversation from its start, with another first reply.

    Once the user has said something else, a lone turn that opens with the same words is a new one.
    """
    has_moved_on = any(role == "user" for role, _ in stored[1:])
    is_lone_turn = all(role != "user" for role, _ in sent[1:])
    return sent[0] == stored[0] and len(sent) > 1 and not (has_moved_on and is_lone_turn)
