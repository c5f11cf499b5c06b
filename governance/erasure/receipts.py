"""The end of an erasure: scrub the database's files, then sign a receipt."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.access.principals import system
from governance.audit import keys
from governance.audit.record import record
from governance.audit.signatures import timestamp
from governance.erasure.wiping import SLICE, empty, leftovers
from governance.models import Erasure, ErasureState, Job, Receipt
from governance.models.paging import pages
from governance.storage.scrub import scrub


def tenants_to_scrub(now: datetime) -> list[UUID]:
    return list(_waiting().values_list("tenant", flat=True))


def _waiting() -> QuerySet[Erasure]:
    return Erasure.objects.filter(state=ErasureState.SCRUBBING)


def scrub_and_sign(job: Job) -> None:
    """One scrub serves every erasure that is waiting, of any tenant."""
    waiting = list(_waiting().select_related("tenant"))
    for erasure in waiting:
        for memories in pages(leftovers(erasure), SLICE):
            with transaction.atomic():
                empty(memories)
    files_scrubbed = bool(waiting) and scrub()
    for erasure in waiting:
        _sign(erasure, files_scrubbed, leftovers(erasure).count())


@transaction.atomic
def _sign(erasure: Erasure, files_scrubbed: bool, left: int) -> None:
    if not _waiting().filter(id=erasure.id).update(state=ErasureState.DONE):
        return
    statement = {
        "type": "receipt",
        "tenant": str(erasure.tenant_id),
        "erasure": str(erasure.id),
        "kind": erasure.kind,
        "target": erasure.target and str(erasure.target),
        "requested_by": erasure.requested_by,
        "confirmed_by": erasure.decided_by or None,
        "requested_at": timestamp(erasure.created_at),
        "finished_at": timestamp(timezone.now()),
        "counts": erasure.counts,
        "left_after_probe": left,
        "files_scrubbed": files_scrubbed,
        "successions": keys.successions(),
    }
    receipt = Receipt.objects.create(tenant=erasure.tenant, erasure=erasure, statement=keys.sign(statement))
    record(
        system(erasure.tenant),
        "erasure.finished",
        erasure.id,
        reason=erasure.kind,
        receipt=receipt.id,
        **erasure.counts,
    )
