from collections import defaultdict
from typing import Any
from uuid import UUID

import django_filters
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from governance.access import gate
from governance.access.principals import Can, Principal
from governance.audit.record import record
from governance.console.kit import text
from governance.console.kit.days import period
from governance.console.kit.lists import NUMBER, Linked, Shown, Table, list_page, scope_filter, search_filter
from governance.console.kit.marks import when
from governance.console.pages.memories import memories_page
from governance.console.routing import page
from governance.models import Episode, Evidence, Memory, Message
from governance.review.writers import as_uuid

_MESSAGES = 30
_MOST_WRITES = 2_000  # whose spans are looked through for one page of messages
_LISTED = 15


class EpisodeTable(Table):
    name = Linked("episode-detail", "Episode", text.name)
    scope = Shown(text.name, "Scope")
    message_count = Shown(str, "Messages", attrs=NUMBER)
    memory_count = Shown(str, "Memories", attrs=NUMBER)
    created_at = Shown(when, "Began", orderable=True, order_by="id")


class EpisodeFilters(django_filters.FilterSet):
    q = search_filter(field_name="name", lookup_expr="icontains")
    scope = scope_filter()
    since, until = period()


def _episodes(principal: Principal) -> QuerySet[Episode]:
    return gate.scoped_rows(principal, Episode, Can.REVIEW).select_related("scope")


def _memories_of(principal: Principal, episode: Episode) -> QuerySet[Memory]:
    """Those that it repeated count too."""
    return gate.memories(principal).filter(id__in=episode.evidence.values("memory_id"))


@page("episodes/", "episode-list", Can.REVIEW)
def episode_list(request: HttpRequest, principal: Principal) -> HttpResponse:
    empty = "No episodes yet. One appears when an agent sends a conversation, or names an episode in a write."
    rows = _episodes(principal).order_by("-id")
    subtitle = "The conversations and runs that memories came from."
    return list_page(request, "Episodes", EpisodeTable, rows, filters=EpisodeFilters, empty=empty, subtitle=subtitle)


@page("episodes/<uuid:episode_id>/", "episode-detail", Can.REVIEW)
def episode_detail(request: HttpRequest, principal: Principal, episode_id: UUID) -> HttpResponse:
    """With `?memory=ID`, only that memory's passages are marked, and the page with the first of them is shown."""
    episode = gate.one(_episodes(principal), episode_id)
    memories = _memories_of(principal, episode)
    focus_id = as_uuid(request.GET.get("memory", ""))
    focus = memories.filter(id=focus_id).first() if focus_id else None
    writes = episode.evidence.filter(memory=focus) if focus else episode.evidence.all()
    messages = episode.messages.order_by("position")
    number: int | str | None = request.GET.get("page")
    if focus and not number:
        cited = [span["message"] for spans in writes.values_list("spans", flat=True)[:1] for span in spans]
        number = messages.filter(position__lt=min(cited, default=0)).count() // _MESSAGES + 1
    paged = Paginator(messages, _MESSAGES).get_page(number)
    turns = _turns(list(paged), writes)
    listed = list(memories.order_by("position", "id")[:_LISTED])
    seen = {each.id for each in [*listed, *(memory for turn in turns for memory in turn["memories"]), focus] if each}
    record(principal, "episode.viewed", episode.id, memories=sorted(seen))
    context = {
        "title": "Episode",
        "episode": episode,
        "paged": paged,
        "turns": turns,
        "focus": focus,
        "memories": listed,
        "memory_count": memories.count(),
        "administers": principal.can(Can.ADMINISTER),
    }
    return render(request, "episodes/detail.html", context)


def _turns(messages: list[Message], writes: QuerySet[Evidence]) -> list[dict[str, Any]]:
    """Each message with its passages marked, and the memories that were taken from it."""
    if not messages:
        return []
    positions = {message.position for message in messages}
    spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
    taken: dict[int, dict[UUID, None]] = defaultdict(dict)
    # A memory is written after the messages that it is taken from.
    since = writes.filter(created_at__gte=min(message.created_at for message in messages)).order_by("id")
    for memory_id, cited in since.values_list("memory_id", "spans")[:_MOST_WRITES]:
        for span in cited:
            if span["message"] in positions:
                spans[span["message"]].append((span["start"], span["end"]))
                taken[span["message"]][memory_id] = None
    listed = {position: list(ids)[:_LISTED] for position, ids in taken.items()}
    memories = Memory.objects.in_bulk([memory_id for ids in listed.values() for memory_id in ids])
    return [
        {
            "message": message,
            "text": text.shown(message.content, spans[message.position]) if message.content else "",
            "memories": [memories[memory_id] for memory_id in listed.get(message.position, ())],
        }
        for message in messages
    ]


@page("episodes/<uuid:episode_id>/memories/", "episode-memories", Can.REVIEW)
def episode_memories(request: HttpRequest, principal: Principal, episode_id: UUID) -> HttpResponse:
    episode = gate.one(_episodes(principal), episode_id)
    options = {"empty": "No memory came from this episode.", "template": "episodes/memories.html", "episode": episode}
    return memories_page(request, principal, "Memories of an episode", _memories_of(principal, episode), **options)
