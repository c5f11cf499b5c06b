"""Applying today's redaction and screening to what is already stored.

Removing a value is an erasure, and so the one change that is made in place: in every version and state, with ids,
evidence and decisions kept. Scopes under a legal hold are left as they are.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet

from governance.access.delegation import require_whole_tenant
from governance.access.principals import Principal, system
from governance.audit.record import record
from governance.erasure.people import NOTES
from governance.erasure.running import count, finish
from governance.erasure.sweeping import page_after, place_of
from governance.erasure.wiping import KEPT
from governance.formation import admission
from governance.inference.embedder import default_encoder
from governance.lifecycle import jobs, states
from governance.lifecycle.cases import open_case
from governance.models import Erasure, ErasureKind, Job, Memory, Message, Queue, Status, Tenant, Verdict
from governance.policies.reredaction import redact_memories, redact_messages, redact_notes

KIND = "rescan"
_PAGE = 200
_START: dict[str, Any] = {"table": 0, "after": None, "redacted": 0, "held": 0, KEPT: 0}

Step = Callable[[Principal, Sequence[Any]], Counter[str]]

_TABLES: list[tuple[type[Model], Step]] = [
    (Memory, redact_memories),
    (Message, redact_messages),
    *((model, redact_notes) for model in NOTES),
]


@transaction.atomic
def request_rescan(principal: Principal, *, screen: bool = True) -> Job:
    require_whole_tenant(principal)
    job = jobs.enqueue(principal, KIND, screen=screen)
    record(principal, "rescan.requested", job.id)
    return job


def rescan_some(job: Job) -> jobs.Again | dict[str, int]:
    """One page of one table. The job's result holds the place to go on from."""
    principal = system(job.tenant)
    so_far = _START | {"version": job.tenant.policy_version} | job.result
    table, after = so_far["table"], so_far["after"]
    if table == len(_TABLES):
        return _conclude(job)
    model, step = _TABLES[table]
    page = page_after(_rows(principal, model), after, _PAGE)
    removed = +step(principal, page)
    so_far[KEPT] += removed.pop(KEPT, 0)
    so_far["redacted"] += removed.total()
    if removed:
        defaults = {"kind": ErasureKind.RESCAN, "requested_by": job.requested_by}
        count(Erasure.objects.get_or_create(tenant=job.tenant, target=job.id, defaults=defaults)[0], removed)
    if model is Memory and job.arguments["screen"]:
        so_far["held"] += _screen_again(principal, page)

    place = {"after": place_of(page[-1])} if len(page) == _PAGE else {"table": table + 1, "after": None}
    total = job.total or sum(_rows(principal, each).count() for each, _ in _TABLES)
    jobs.report(job, progress=min(job.progress + len(page), total), total=total, result=so_far | place)
    return jobs.AGAIN


def _conclude(job: Job) -> dict[str, int]:
    if not job.result[KEPT]:
        behind = Tenant.objects.filter(id=job.tenant_id, redacted_through__lt=job.result["version"])
        behind.update(redacted_through=job.result["version"])
    for erasure in Erasure.objects.filter(tenant=job.tenant, target=job.id):
        finish(erasure)
    return {name: job.result[name] for name in ("redacted", "held", KEPT)}


def _rows(principal: Principal, model: type[Model]) -> QuerySet[Any]:
    rows = model._default_manager.filter(tenant=principal.tenant)
    return rows.select_related("scope", "episode").prefetch_related("facts") if model is Memory else rows


def _screen_again(principal: Principal, page: Sequence[Memory]) -> int:
    """Approval rules are about new writes, and what a reviewer has let through stays."""
    fresh = _rows(principal, Memory).filter(id__in=[memory.id for memory in page], status=Status.ACTIVE)
    memories, held = list(fresh.exclude(verdict=Verdict.APPROVED)), 0
    for memory, encoded in zip(memories, default_encoder().encode_all([each.text for each in memories]), strict=True):
        fields = admission.fields_of_stored(memory)
        if findings := admission.poison_in(principal, principal.policy, memory, encoded, fields):
            with transaction.atomic():
                if states.locked([memory])[0].status == Status.ACTIVE:
                    changed = states.change(principal, [memory], Status.QUARANTINED, states.Why("rescan"))
                    open_case(principal, Queue.POISON, changed, findings)
                    held += 1
    return held
