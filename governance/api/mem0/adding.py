"""Mem0's add, and the events that report on it.

An event's id is that of a retain job or, for work that was done at once, the key of its idempotency receipt.
"""

from collections.abc import Mapping
from contextlib import nullcontext
from uuid import UUID, uuid4

from django.db import transaction

from governance.access import gate
from governance.access.describe import describe
from governance.access.principals import Can, Principal
from governance.api.mem0.inputs import Addition, Said
from governance.api.mem0.mapping import Json, as_result, placed
from governance.errors import Invalid
from governance.formation.idempotency import Retry
from governance.formation.inputs import Write
from governance.formation.retain import RetainRequest, retain
from governance.formation.retain.accepting import KIND
from governance.formation.write import write_memories
from governance.inputs import parse
from governance.lifecycle.jobs import visible_jobs
from governance.lifecycle.turns import long_turn
from governance.lifecycle.worker import finish
from governance.models import Job, JobState, Memory, WriteReceipt
from governance.recall.browse import record_view

# Mem0's client has no call to poll with, so the outcome is worth a short wait.
_WAIT_SECONDS = 5
_SHORT_ADD = 10  # messages
_STATUSES: dict[str, str] = {
    JobState.QUEUED: "PENDING",
    JobState.RUNNING: "RUNNING",
    JobState.DONE: "SUCCEEDED",
    JobState.FAILED: "FAILED",
}


def add(principal: Principal, addition: Addition) -> Json:
    owners = addition.owners()
    scope, tags = placed(owners)
    shared = {
        "scope": scope,
        "tags": tags,
        "metadata": addition.metadata,
        "valid_to": addition.valid_to,
        "actor": {"end_user": owners.get("user_id"), "agent": owners.get("agent_id"), "run": owners.get("run_id")},
    }
    said = [message for message in addition.messages if message.content.strip()]
    said = [message for message in said if message.role not in ("system", "developer")]
    if not said:
        raise Invalid("messages: no message from a user, an assistant or a tool has any text")
    return (_extract if addition.infer else _store_as_given)(principal, addition, said, shared)


def _extract(principal: Principal, addition: Addition, said: list[Said], shared: Json) -> Json:
    messages = [message.model_dump() | {"at": addition.timestamp} for message in said]
    # In an episode that spanned several calls, adding something again after deleting it would count as a resend.
    request = parse(RetainRequest, shared | {"messages": messages, "episode": f"mem0 {uuid4()}"})
    return _job_event(principal, finish(retain(principal, request), _WAIT_SECONDS))


def _store_as_given(principal: Principal, addition: Addition, said: list[Said], shared: Json) -> Json:
    shared = shared | {"observed_at": addition.timestamp, "episode": addition.owners().get("run_id")}
    writes = [parse(Write, shared | {"text": each.content, "source": each.role, "speaker": each.name}) for each in said]
    event_id = uuid4()
    with long_turn(principal) if len(writes) > _SHORT_ADD else nullcontext():
        written = write_memories(principal, writes, idempotency_key=str(event_id))
    return _event(event_id, [as_result(each.memory, created=each.created) for each in written])


def finished_event(principal: Principal) -> UUID:
    """An id that can be polled, for work that is over and added nothing."""
    event_id = uuid4()
    _receipt(principal, event_id).complete([])
    return event_id


def event(principal: Principal, event_id: UUID) -> Json:
    receipts = gate.tenant_rows(principal, WriteReceipt, Can.USE)
    receipt = receipts.filter(key=_receipt(principal, event_id).key).first()
    if receipt and isinstance(receipt.outcome, list):
        return _event(event_id, _results(principal, dict(receipt.outcome)))
    return _job_event(principal, gate.one(visible_jobs(principal).filter(kind=KIND), event_id))


def _receipt(principal: Principal, event_id: UUID) -> Retry:
    receipt = Retry.of(principal, str(event_id), [])
    assert receipt
    return receipt


def _job_event(principal: Principal, job: Job) -> Json:
    created = {each["id"]: name == "stored" for name in ("duplicates", "stored", "held") for each in job.result[name]}
    return _event(job.id, _results(principal, created)) | {"status": _STATUSES[job.state], "error": job.error or None}


def _event(event_id: UUID, results: list[Json]) -> Json:
    held = sum(result["event"] == "HELD" for result in results)
    message = f"{held} of {len(results)} memories are held for review." if held else "Nothing is held for review."
    identity = {"id": event_id, "event_id": event_id}
    return identity | {"status": "SUCCEEDED", "message": message, "results": results, "error": None}


@transaction.atomic
def _results(principal: Principal, created: Mapping[str, bool]) -> list[Json]:
    """What became of the caller's own writes, with the text of those that it may read now."""
    written = gate.tenant_rows(principal, Memory, Can.USE).filter(id__in=created).select_related("scope", "episode")
    readable = set(gate.memories(principal).filter(id__in=created).values_list("id", flat=True))
    record_view(principal, sorted(readable))
    return [
        as_result(memory if memory["id"] in readable else memory | {"text": None}, created=created[str(memory["id"])])
        for memory in describe(principal, list(written.order_by("id")))
    ]
