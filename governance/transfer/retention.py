"""What imports leave behind, and when it goes."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from governance.access.principals import system
from governance.models import Evidence, Import, ImportedRecord, ImportState, JobState, Scope, Tenant
from governance.transfer.importing import UNFINISHED, end

IDLE_LIMIT = timedelta(days=1)


def abandoned(now: datetime) -> QuerySet[Import]:
    """Never confirmed, or stopped and never resumed."""
    idle = Import.objects.filter(state__in=UNFINISHED, updated_at__lt=now - IDLE_LIMIT)
    return idle.exclude(job__state__in=(JobState.QUEUED, JobState.RUNNING))


def erase_traces(tenant: Tenant, scope: Scope | None = None) -> None:
    """Forget what imports know of a scope, or of the whole tenant. Call it while the scope's evidence still exists."""
    rows, records = Import.objects.filter(tenant=tenant), ImportedRecord.objects.filter(tenant=tenant)
    if scope:
        batches = Evidence.objects.filter(memory__scope=scope, batch__isnull=False).values("batch")
        rows, records = rows.filter(Q(scope=scope.name) | Q(id__in=batches)), records.filter(scope=scope)
    ids = list(rows.values_list("id", flat=True))
    for row in Import.objects.filter(id__in=ids, state__in=UNFINISHED):
        end(system(tenant), row, ImportState.CANCELLED)
    Import.objects.filter(id__in=ids).update(name="", skipped=[], notices=[], error="")
    records.delete()
