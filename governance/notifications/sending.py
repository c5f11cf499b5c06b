"""Each channel remembers how far it has been told, so a flood is one message and a failure loses nothing."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4, uuid5

import orjson
from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.access import gate
from governance.access.principals import Principal
from governance.access.vault import decrypt
from governance.audit.record import record
from governance.errors import RateLimited, Refusal, Unavailable
from governance.lifecycle.jobs import AGAIN, Again
from governance.models import CaseStatus, Channel, ChannelKind, Job, ReviewCase
from governance.models.evaluation import DriftAlert
from governance.notifications import webhooks
from governance.notifications.channels import NO_MAIL, channels
from governance.notifications.news import News, as_letter, news_for

# A case is stamped before it commits, so the newest moments are left for the next message.
SETTLING = timedelta(seconds=15)
_GATHERING = timedelta(seconds=15)  # for the rest of a flood to follow its first case
_GAPS: dict[str, timedelta] = {ChannelKind.EMAIL: timedelta(minutes=10), ChannelKind.WEBHOOK: timedelta(minutes=1)}
_FIRST_RETRY, _MOST_DOUBLINGS = timedelta(seconds=30), 7
_SECONDS_BETWEEN_TESTS = 5


def _due_channels(now: datetime) -> QuerySet[Channel]:
    since, until = OuterRef("told_until"), now - SETTLING - _GATHERING
    waiting = ReviewCase.objects.filter(tenant_id=OuterRef("tenant_id"), status=CaseStatus.OPEN, due_at__gt=since)
    untold = waiting.filter(Q(created_at__gt=since, created_at__lte=until) | Q(due_at__lte=until))
    alerts = DriftAlert.objects.filter(tenant_id=OuterRef("tenant_id"), created_at__gt=since, created_at__lte=until)
    return Channel.objects.filter(Exists(untold) | Exists(alerts), next_at__lte=now, tenant__suspended=False)


def tenants_with_news(now: datetime) -> list[UUID]:
    return list(_due_channels(now).values_list("tenant_id", flat=True))


def notify(job: Job) -> Again | None:
    channel = _due_channels(timezone.now()).filter(tenant_id=job.tenant_id).select_related("tenant").first()
    if channel is None:
        return None
    _tell(channel)
    return AGAIN


def _tell(channel: Channel) -> None:
    now = timezone.now()
    until = channel.telling_until or now - SETTLING
    news = news_for(channel, until)
    if not (news["new"]["count"] or news["overdue"]["count"] or news["alerts"]):
        return _update(channel, told_until=until, telling_until=None)
    _update(channel, telling_until=until)  # a retry covers the same period, under the same id
    if _deliver(channel, uuid5(channel.id, until.isoformat()), news):
        _update(channel, told_until=until, telling_until=None, next_at=now + _GAPS[channel.kind])
    else:
        _update(channel, next_at=now + _FIRST_RETRY * 2 ** min(channel.failures - 1, _MOST_DOUBLINGS))


def send_test(principal: Principal, channel_id: UUID) -> Channel:
    """The channel, with the outcome in `failures` and `last_failure`."""
    channel = gate.one(channels(principal).select_related("tenant"), channel_id)
    last_try = max(filter(None, (channel.last_sent_at, channel.last_failed_at)), default=None)
    if last_try and (timezone.now() - last_try).total_seconds() < _SECONDS_BETWEEN_TESTS:
        raise RateLimited(f"Wait {_SECONDS_BETWEEN_TESTS} seconds between messages.")
    record(principal, "channel.tested", channel.id)
    was_failing = channel.failures > 0
    if _deliver(channel, uuid4(), {"type": "test", "tenant": channel.tenant.slug}) and was_failing:
        _update(channel, next_at=timezone.now())
    return channel


def _deliver(channel: Channel, message_id: UUID, news: News) -> bool:
    try:
        if channel.kind == ChannelKind.WEBHOOK:
            body = orjson.dumps(news, option=orjson.OPT_UTC_Z)
            webhooks.post(decrypt(channel.target), decrypt(channel.secret), str(message_id), body)
        else:
            _mail(decrypt(channel.target), news)
    except Refusal as failure:
        _update(channel, failures=channel.failures + 1, last_failed_at=timezone.now(), last_failure=str(failure))
        return False
    _update(channel, failures=0, last_sent_at=timezone.now())
    return True


def _mail(address: str, news: News) -> None:
    if not settings.SENDS_MAIL:
        raise Unavailable(NO_MAIL)
    try:
        send_mail(*as_letter(news), from_email=None, recipient_list=[address])
    except (OSError, ValueError) as error:
        raise Unavailable(f"The mail server did not take the message ({type(error).__name__}).") from None


def _update(channel: Channel, **changes: Any) -> None:
    """Not `save`, which fails if the channel has just been removed."""
    vars(channel).update(changes)
    Channel.objects.filter(id=channel.id).update(**changes)
