from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel

from governance.api.routing import Page, Paging, Request, Router, paged
from governance.models import ChannelKind, Queue
from governance.models.views import viewed
from governance.notifications.channels import NewChannel, add_channel, channels, remove_channel
from governance.notifications.sending import send_test

router = Router(tags=["notifications"])


class ChannelView(BaseModel):
    id: UUID
    kind: ChannelKind
    label: str
    queues: list[Queue]
    failures: int
    last_sent_at: datetime | None
    last_failed_at: datetime | None
    last_failure: str


class NewChannelView(ChannelView):
    secret: str | None


@router.get("/channels", response=Page[ChannelView])
def list_channels(request: Request, paging: Query[Paging]) -> Any:
    return paged(channels(request.auth), paging, lambda page: [viewed(ChannelView, each) for each in page])


@router.post("/channels", response={201: NewChannelView})
def create_channel(request: Request, body: NewChannel) -> Any:
    """A webhook's signing secret is given only now."""
    channel, secret = add_channel(request.auth, body)
    return 201, viewed(NewChannelView, channel, secret=secret)


@router.post("/channels/{uuid:channel_id}/test", response=ChannelView)
def try_channel(request: Request, channel_id: UUID) -> Any:
    """Send a test message. `failures` is 0 if it arrived."""
    return viewed(ChannelView, send_test(request.auth, channel_id))


@router.delete("/channels/{uuid:channel_id}", response={204: None})
def delete_channel(request: Request, channel_id: UUID) -> Any:
    remove_channel(request.auth, channel_id)
    return HttpResponse(status=204)
