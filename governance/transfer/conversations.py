"""Conversations: another system's go through retain, and an export's are put back beside their memories."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, groupby

from pydantic import Field

from governance import limits
from governance.access.principals import Principal
from governance.access.redacting import redactor_of
from governance.access.scopes import open_scopes
from governance.audit.record import record
from governance.formation.drafts import episode_reference
from governance.formation.episodes import open_episode
from governance.formation.retain import RetainRequest
from governance.formation.retain.accepting import Transcript as Arrival
from governance.formation.retain.extracting import claim, read_slice
from governance.formation.retain.inputs import LONGEST_MESSAGE, MessageInput
from governance.formation.retain.overlap import turn_of
from governance.inputs import parse
from governance.models import Episode, ImportedRecord, Message, Submission, Tenant
from governance.models.prepared import insert
from governance.transfer import ledger
from governance.transfer.formats.records import Transcript
from governance.transfer.lines import MessageLine
from governance.transfer.steps import Commit, Run

NOT_EXTRACTED = "A dry run counts the messages of conversations, but not the memories that they would give."


class Conversation(RetainRequest):
    has_id: bool = Field(exclude=True)  # Without one, `episode` serves only the ledger.


def request_of(principal: Principal, transcript: Transcript, scope: str) -> Conversation:
    episode = transcript.episode or _name(ledger.digest_of(principal.tenant_id, transcript.messages))
    messages = [
        turn | {"content": turn["content"][start : start + LONGEST_MESSAGE]}
        for turn in transcript.messages
        for start in range(0, len(turn["content"]), LONGEST_MESSAGE)
    ]
    return parse(
        Conversation, {"scope": scope, "episode": episode, "messages": messages, "has_id": bool(transcript.episode)}
    )


def _name(digest: str) -> str:
    """The digest is keyed, because a bare hash beside the redacted transcript would let its secrets be guessed."""
    return f"import-{digest[:12]}"


def _placed(tenant: Tenant, request: Conversation) -> RetainRequest | None:
    """In the episode that it continues, or in a new one. None if an episode holds a longer copy of it.

    With no id, an episode is named after the shortest opening that set it apart from those before it. So of the
    episodes named after an opening of this conversation, only the one with the longest can be a copy of it.
    """
    if request.has_id:
        return request
    sent = [turn_of(tenant.id, each)[1] for each in request.messages if each.content.strip()]
    openings = accumulate(sent, lambda before, turn: ledger.digest_of(tenant.id, before, turn), initial="")
    names = [_name(digest) for digest in openings][1:]
    lengths = {episode_reference(tenant, name)[0]: length for length, name in enumerate(names, 1)}
    alike = Episode.objects.filter(tenant=tenant, scope__name=request.scope, key__in=list(lengths))
    name = names[0]
    if nearest := max(alike, key=lambda episode: lengths[episode.key], default=None):
        stored = list(nearest.messages.order_by("position").values_list("fingerprint", flat=True))
        named_at = lengths[nearest.key]
        fork = next((at for at in range(named_at, min(len(sent), len(stored))) if sent[at] != stored[at]), None)
        if fork is None and len(sent) < len(stored):
            return None
        name = names[named_at - 1 if fork is None else fork]
    return request.model_copy(update={"episode": name})


def conversation_step(run: Run, requests: Sequence[Conversation]) -> Commit:
    """Takes one conversation. It saves as it extracts, and is entered in the ledger only when all of it is read."""
    (request,) = requests
    digest = next(iter(ledger.unseen(run.principal.tenant_id, requests)), None)
    new = _placed(run.principal.tenant, request) if digest else None
    episode = _retain(run, new) if new and not run.is_dry else None

    def commit() -> None:
        if not digest or not new:
            run.row.duplicates += 1
        elif episode:
            insert([ImportedRecord(tenant_id=episode.tenant_id, digest=digest, scope_id=episode.scope_id)])
        else:
            run.row.messages += len(request.messages)
            run.notice(NOT_EXTRACTED)

    return commit


def _retain(run: Run, request: RetainRequest) -> Episode:
    arrival = Arrival(run.principal, request, is_imported=True)
    with run.transaction():
        stored = arrival.store()
        run.row.messages += stored.end_position - stored.next_position
    # This also finds what an interrupted attempt left unread.
    unread = Submission.objects.select_related("episode__scope").filter(episode=stored.episode)
    while submission := unread.order_by("id").first():
        piece = read_slice(run.principal, submission)
        with run.transaction():
            if claim(piece):
                run.save(piece.drafts)
    return stored.episode


def messages_step(run: Run, given: Sequence[MessageLine]) -> Commit:
    """No memories are extracted from these: the export holds them already."""
    tenant = run.principal.tenant
    by_episode = [
        (scope, episode_reference(tenant, episode), [_message(run.principal, line) for line in group])
        for (scope, episode), group in groupby(given, key=lambda line: (line.scope, line.episode))
    ]

    def commit() -> None:
        scopes = open_scopes(tenant, (line.scope for line in given))
        for scope, reference, messages in by_episode:
            _append(run, open_episode(scopes[scope], *reference), messages)

    return commit


def fingerprint_of(message: Message, at: datetime | None) -> str:
    """What retain knows a message by when it is sent again, unless redaction has changed it."""
    sent = MessageInput.model_construct(role=message.role, content=message.content, name=message.name or None, at=at)
    return turn_of(message.tenant_id, sent)[1]


def _message(principal: Principal, line: MessageLine) -> Message:
    (content, name), marks = redactor_of(principal.tenant).json([line.content, line.name])
    message = Message(
        tenant_id=principal.tenant_id,
        position=line.position,
        role=line.role,
        source=principal.capped(line.source),
        name=name[: limits.NAME_CHARS],
        content=content,
        marks=[{"kind": mark.kind, "placeholder": mark.placeholder, "digest": mark.digest} for mark in marks],
        said_at=line.said_at,
    )
    message.fingerprint = fingerprint_of(message, line.said_at if line.timed else None)
    return message


def _append(run: Run, episode: Episode, messages: list[Message]) -> None:
    """Evidence cites messages by position, so each keeps its own, and one that is taken stays as it is."""
    new = {message.position: message for message in messages}
    for position, said_at in episode.messages.filter(position__in=list(new)).values_list("position", "said_at"):
        if new.pop(position).said_at != said_at:
            run.skip(f"episode {episode.name}, message {position + 1}", "The episode has another message there.")
    if not new:
        return
    for message in new.values():
        message.episode = episode
    insert(new.values())
    Episode.objects.filter(id=episode.id, message_count__lte=max(new)).update(message_count=max(new) + 1)
    record(run.principal, "episode.retained", episode.id, scope=episode.scope_id, messages=len(new))
    run.row.messages += len(new)
