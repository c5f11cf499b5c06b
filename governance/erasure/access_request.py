"""A subject-access export: all that is held on one person, as JSON Lines."""

from collections.abc import Iterator
from typing import Any

import orjson
from django.utils import timezone

from governance.access.principals import Principal
from governance.audit.record import record
from governance.erasure.plans import Plan, Subject, plan
from governance.erasure.sweeping import sweep
from governance.errors import Invalid
from governance.models import Evidence, Memory, Message, Recall, Reflection, Status
from governance.models.paging import slices
from governance.recall.browse import show
from governance.review.exposure import showings

FORMAT = "memory-admin-subject-access/1"
_PAGE = 200


def subject_access(principal: Principal, subject: Subject) -> Iterator[bytes]:
    """It reaches what an erasure of the same subject would."""
    planned = plan(principal, subject)
    if not subject.scope and not subject.is_person:
        raise Invalid("A subject-access export needs a person's scope, names or values.")
    for scope in sorted(planned.blocking_scopes):
        principal.require_read(scope)
    record(principal, "subject.exported", planned.target or principal.tenant_id, memories=len(planned.reach.memories))
    options = orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE
    return (orjson.dumps({"record": kind, **fields}, option=options) for kind, fields in _records(principal, planned))


def _records(principal: Principal, planned: Plan) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "header", {"format": FORMAT, "exported_at": timezone.now()}
    for ids in slices(sorted(planned.reach.memories), _PAGE):
        memories = Memory.objects.filter(id__in=ids).exclude(status=Status.ERASED).select_related("scope", "episode")
        yield from (("memory", each) for each in show(principal, list(memories.order_by("id"))))
        writes = Evidence.objects.filter(memory_id__in=ids).values("memory_id", "created_at", "source", "actor")
        yield from (("write", dict(each)) for each in writes)
    for ids in slices(sorted(planned.reach.messages), _PAGE):
        messages = Message.objects.filter(id__in=ids).order_by("id")
        said = messages.values("episode__name", "role", "name", "content", "said_at")
        yield from (("message", dict(each)) for each in said if each["content"])
    if planned.target:
        versions = Reflection.objects.filter(profile__scope_id=planned.target).order_by("id")
        yield from (("profile", dict(each)) for each in versions.values("version", "status", "created_at", "traits"))
        for page in sweep(Recall.objects.filter(tenant=principal.tenant), "scopes"):
            asking = Recall.objects.filter(id__in=[each.id for each in page if str(planned.target) in each.scopes])
            for shown in showings(principal, list(asking.order_by("id"))):
                yield "recall", {"id": shown.recall_id, "at": shown.at, "query": shown.query, "actor": shown.actor}
    for row, fields in planned.person.notes() if planned.person else ():
        yield "mention", {"in": row._meta.model_name, "id": row.pk, **{field: getattr(row, field) for field in fields}}
