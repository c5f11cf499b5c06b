"""Prometheus metrics. They name no tenant, scope or person."""

import os
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from governance.models import AuditEvent, CaseStatus, Job, JobState, Queue, ReviewCase, Tenant


class _Backlogs(Collector):
    """Read from the database at each scrape, so every web process reports the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        tenants = Tenant.objects.values("id")  # the indexes start with the tenant
        jobs = Job.objects.filter(state__in=(JobState.QUEUED, JobState.RUNNING, JobState.FAILED))
        by_state = dict(jobs.values_list("state").annotate(Count("id")))
        yield _labelled("jobs", "Jobs that are not done", "state", {"queued": 0, "running": 0, "failed": 0} | by_state)
        due = Job.objects.filter(state=JobState.QUEUED).aggregate(at=Min("run_at"))["at"]
        yield _gauge("oldest_job_seconds", "How long the oldest due job has waited", _age(due))

        cases = ReviewCase.objects.filter(tenant__in=tenants, status=CaseStatus.OPEN)
        for name, rows in (("open", cases), ("overdue", cases.filter(due_at__lt=timezone.now()))):
            by_queue = dict.fromkeys(Queue.values, 0) | dict(rows.values_list("queue").annotate(Count("id")))
            yield _labelled(f"{name}_cases", f"Review cases that are {name}", "queue", by_queue)

        unsealed = AuditEvent.objects.filter(tenant__in=tenants, seq=None).aggregate(at=Min("created_at"))["at"]
        yield _gauge("unsealed_seconds", "Age of the oldest audit event not yet sealed", _age(unsealed))


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"memory_admin_{name}", meaning, value=value)


def _labelled(name: str, meaning: str, label: str, values: dict[str, int]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"memory_admin_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Backlogs())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
        return generate_latest(registry)
    return generate_latest(registry) + generate_latest(REGISTRY)
