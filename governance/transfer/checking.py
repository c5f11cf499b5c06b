"""Each record of a source, checked as any other input is. Nothing here stores anything."""

from dataclasses import dataclass, field

from django.utils import timezone

from governance.access.principals import Principal
from governance.errors import Forbidden, Invalid
from governance.files.values import tidy
from governance.inputs import parse
from governance.models import Status
from governance.transfer import lines
from governance.transfer.arrivals import Arrival
from governance.transfer.conversations import Conversation, request_of
from governance.transfer.feeds import Feed
from governance.transfer.formats import native
from governance.transfer.formats.records import Exported, MemoryRecord, Notice, Record, Skip, Transcript
from governance.transfer.rewriting import write_of

Checked = Arrival | Conversation | lines.Line | Skip | Notice

NO_SCOPE = "The record names no owner. Give a scope for such records."


def check(principal: Principal, record: Record, default_scope: str) -> Checked:
    if isinstance(record, Skip | Notice):
        return record
    try:
        checked = _parsed(principal, record, default_scope)
        if scope := getattr(checked, "scope", None):
            principal.require_write(scope)
    except Forbidden:
        return Skip(record.where, "You have no grant to write to the record's scope.")
    except Invalid as error:
        return Skip(record.where, str(error))
    return checked


def _parsed(principal: Principal, record: MemoryRecord | Transcript | Exported, default_scope: str) -> Checked:
    if isinstance(record, Exported):
        return _line(record)
    scope = (record.scope if isinstance(record, Transcript) else record.fields.get("scope")) or default_scope
    if not scope:
        raise Invalid(NO_SCOPE)
    if isinstance(record, Transcript):
        return request_of(principal, record, scope)
    fields = record.fields | {"scope": scope}
    ended = fields.get("valid_to")
    if ended and "valid_from" not in fields and ended < fields.get("observed_at", timezone.now()):
        fields["valid_from"] = ended  # All that is known is that it had already ended.
    return parse(Arrival, fields | {"where": tidy(record.where), "origin": record.origin})


def _line(record: Exported) -> lines.Line:
    if record.kind not in lines.LINES:
        raise Invalid(f"The line's kind is none of {', '.join(lines.LINES)}.")
    line = parse(lines.LINES[record.kind], record.fields)
    if isinstance(line, lines.MemoryLine):
        if line.status == Status.ERASED:
            raise Invalid("The memory was erased.")
        write_of(line)
    return line


@dataclass
class Survey:
    """What a source holds."""

    records: int = 0
    memories: int = 0
    messages: int = 0
    skipped: int = 0
    first_skips: list[Skip] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def survey(principal: Principal, feed: Feed, default_scope: str, *, listed: int = 50) -> Survey:
    """Reads the whole source, so that one which is cut off or ambiguous is refused before any of it is stored."""
    found = Survey()
    for record in feed.records():
        found.records += 1
        match check(principal, record, default_scope):
            case Arrival() | lines.MemoryLine():
                found.memories += 1
            case Conversation() as conversation:
                found.messages += len(conversation.messages)
            case lines.MessageLine():
                found.messages += 1
            case Notice() as notice if len(found.notices) < listed:
                found.notices.append(notice.text)
            case Skip() as skip:
                if skip.why == NO_SCOPE:
                    raise Invalid(f"{skip.where} names no owner. Give a scope for such records, such as user:ana.")
                found.skipped += 1
                if len(found.first_skips) < listed:
                    found.first_skips.append(skip)
    if not found.records and feed.format != native.NAME:
        raise Invalid("The file holds no records.")
    if found.first_skips and not found.memories and not found.messages:
        first = found.first_skips[0]
        raise Invalid(f"Nothing can be imported. Skipped: {found.skipped}. The first is {first.where}: {first.why}")
    return found
