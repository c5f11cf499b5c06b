"""The table of cases."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

import django_tables2 as tables
from django.db.models import Count, Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from governance.access.principals import Principal, labels
from governance.console.kit.lists import Shown, Table
from governance.console.kit.marks import badge, when
from governance.console.kit.text import excerpt, name
from governance.console.reviewing.filters import carried, cases_in_view, shows_floods, wanted_by
from governance.lifecycle.cases import PAIR_QUEUES
from governance.models import CaseMemory, CaseStatus, Decision, DecisionState, ReviewCase
from governance.recall.browse import record_view
from governance.review.cases import claimant, finding_of
from governance.review.rules import title_of


@dataclass(frozen=True)
class Looked:
    """What the columns need for one page of cases."""

    query: str
    texts: dict[UUID, list[str]]
    sizes: dict[UUID, int]
    floods: dict[UUID | None, int]
    outcomes: dict[UUID, str]
    names: dict[str, str]


def names_of(principal: Principal, refs: list[str]) -> dict[str, str]:
    batches = {ref: "A bulk decision" for ref in refs if ref.startswith("batch:")}
    return labels(principal.tenant, filter(None, refs)) | batches


def look_up(request: HttpRequest, principal: Principal, cases: list[ReviewCase]) -> Looked:
    samples = {case.id: sample[0] for case in cases if (sample := finding_of(case, "imported").get("sample"))}
    whole = [case.id for case in cases if case.id not in samples]
    members = CaseMemory.objects.filter(Q(case__in=whole) | Q(case__in=samples, memory__in=samples.values()))
    rows = members.order_by("-memory__observed_at", "-memory_id").values_list("case", "memory", "memory__text")
    texts: dict[UUID, list[str]] = defaultdict(list)
    shown = []
    most = {case.id: 2 if case.queue in PAIR_QUEUES else 1 for case in cases}
    for case_id, memory_id, text in rows:
        if len(texts[case_id]) < most[case_id]:
            texts[case_id].append(text)
            shown.append(memory_id)
    record_view(principal, shown)

    flood_ids = [case.flood for case in cases if case.flood and shows_floods(wanted_by(request))]
    floods = (
        cases_in_view(request, principal).filter(flood__in=flood_ids).values_list("flood").annotate(count=Count("*"))
    )
    decided = [case for case in cases if case.status == CaseStatus.DECIDED]
    return Looked(
        carried(request, after=None),
        texts,
        sizes=dict(CaseMemory.objects.filter(case__in=cases).values_list("case").annotate(count=Count("*"))),
        floods=dict(floods),
        outcomes=dict(
            Decision.objects.filter(case__in=decided, state=DecisionState.APPLIED).values_list("case", "action")
        ),
        names=names_of(principal, [ref for case in cases for ref in (claimant(case), case.assigned_to)]),
    )


class CaseTable(Table):
    context: Looked

    pick = tables.Column(
        format_html('<input type="checkbox" data-check-all="{}" aria-label="Select all on this page">', "[name=ids]"),
        empty_values=(),
    )
    memory = tables.Column("Memory", empty_values=())
    queue = tables.Column("Why")
    scope = Shown(name, "Scope")
    due_at = tables.Column("Status", orderable=True)

    def render_pick(self, record: ReviewCase) -> str:
        return format_html('<input type="checkbox" name="ids" value="{}" aria-label="Select this case">', record.id)

    def render_memory(self, record: ReviewCase) -> str:
        texts, size = self.context.texts[record.id], self.context.sizes.get(record.id, 0)
        notes = []
        if (alike := self.context.floods.get(record.flood, 0)) > 1:
            notes.append(badge(f"{alike:,} near-identical writes", "bad"))
        if size > len(texts) and record.rule != "proposed_move":
            notes.append(badge(f"{size:,} memories", "info"))
        return format_html(
            '<a class="case-link" href="{}{}">{}</a>{}',
            reverse("case-detail", args=[record.id]),
            self.context.query,
            format_html_join("", "{}", ((excerpt(text or "(erased)", 130),) for text in texts or [""])),
            format_html_join(" ", "{}", ((note,) for note in notes)),
        )

    def render_queue(self, record: ReviewCase) -> str:
        return format_html('{} <span class="muted small nowrap">{}</span>', badge(record.queue), title_of(record.rule))

    def render_due_at(self, record: ReviewCase) -> str:
        if record.status != CaseStatus.OPEN:
            outcome = self.context.outcomes.get(record.id, record.status)
            return format_html("{} {}", badge(outcome), when(record.settled_at))
        due = badge("overdue") if record.due_at < timezone.now() else "Due"
        return format_html('{} {} <span class="muted small">{}</span>', due, when(record.due_at), self._whose(record))

    def _whose(self, case: ReviewCase) -> str:
        if who := claimant(case):
            return format_html("Open with {}", name(self.context.names[who]))
        if case.assigned_to:
            return format_html("Assigned to {}", name(self.context.names[case.assigned_to]))
        return "Needs a second reviewer" if case.proposed_by else ""
