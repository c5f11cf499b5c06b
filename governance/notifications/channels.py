"""Where a tenant's notifications go."""

from typing import Annotated
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from governance.access import gate
from governance.access.accounts import check_email
from governance.access.delegation import require_whole_tenant
from governance.access.principals import Can, Principal
from governance.access.vault import encrypt
from governance.audit.record import record
from governance.errors import Conflict, Invalid
from governance.inputs import Input
from governance.models import Channel, ChannelKind, Queue
from governance.notifications import webhooks

MOST_CHANNELS = 20
NO_MAIL = "This server cannot send e-mail until its operator sets MEMORY_ADMIN_SMTP_URL."


class NewChannel(Input):
    kind: ChannelKind
    target: Annotated[str, Field(max_length=2000, description="An e-mail address, or a webhook's URL.")]
    queues: Annotated[list[Queue], Field(min_length=1)] = list(Queue)


def channels(principal: Principal) -> QuerySet[Channel]:
    require_whole_tenant(principal)
    return gate.tenant_rows(principal, Channel, Can.ADMINISTER)


@transaction.atomic
def add_channel(principal: Principal, new: NewChannel) -> tuple[Channel, str | None]:
    """The channel and, for a webhook, its signing secret, which is not shown again."""
    if channels(principal).count() >= MOST_CHANNELS:
        raise Conflict(f"A tenant can have at most {MOST_CHANNELS} notification channels.")
    if new.kind == ChannelKind.WEBHOOK:
        target, secret = new.target, webhooks.new_secret()
        label = (webhooks.check_url(target).netloc or "")[:300]
    else:
        target = label = _mailbox(new.target)
        secret = None
    channel = Channel.objects.create(
        tenant=principal.tenant,
        kind=new.kind,
        label=label,
        target=encrypt(target),
        secret=encrypt(secret) if secret else "",
        queues=[queue for queue in Queue.values if queue in new.queues],
    )
    record(principal, "channel.created", channel.id, kind=channel.kind)
    return channel, secret


def _mailbox(address: str) -> str:
    if not settings.SENDS_MAIL:
        raise Conflict(NO_MAIL)
    try:
        return check_email(address)
    except ValueError as error:
        raise Invalid(f"target: {error}") from None


@transaction.atomic
def remove_channel(principal: Principal, channel_id: UUID) -> None:
    channel = gate.one(channels(principal), channel_id)
    record(principal, "channel.removed", channel.id)
    channel.delete()
