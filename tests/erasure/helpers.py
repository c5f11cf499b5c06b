from datetime import timedelta

from django.db.models import F

from governance.lifecycle.worker import drain
from governance.models import (
    Memory,
    Message,
    Recall,
    Tenant,
    Transition,
    Watermark,
)
from tests.cast import ok

CANARY = "Zorblaxian"


def retain(cast, *said, scope="user:ana", episode="chat"):
    messages = [{"role": "user", "content": text} for text in said]
    return ok(cast.agent.post("/retain", {"scope": scope, "episode": episode, "messages": messages, "wait": True}))


def erase(cast, **subject):
    erasure = ok(cast.admin.post("/erasures", {"reason": "asked", **subject}))
    drain()
    assert ok(cast.admin.get("/status")) == {"pending_jobs": 0, "failed_jobs": 0}
    return ok(cast.auditor.get(f"/erasures/{erasure['id']}"))


def texts(cast):
    return sorted(Memory.objects.filter(tenant=cast.tenant, status="active").values_list("text", flat=True))


def let_days_pass(days):
    for model in (Tenant, Memory, Transition, Recall, Message):
        model.objects.update(created_at=F("created_at") - timedelta(days=days))
    Watermark.objects.update(at=F("at") - timedelta(days=days))
    drain()


class Killed(BaseException):
    pass


def kill_at_second_slice(monkeypatch, module):
    calls, real = [], module.wipe_memories

    def wipe_once(*arguments):
        if calls:
            monkeypatch.undo()
            raise Killed
        calls.append(arguments)
        return real(*arguments)

    monkeypatch.setattr(module, "SLICE", 1)
    monkeypatch.setattr(module, "wipe_memories", wipe_once)


def derive(cast, text, source, scope="user:bo"):
    return cast.agent.write(text, scope, links=[{"kind": "derived_from", "memory_id": str(source)}])


def forget_long_ago(cast, *said):
    memories = [cast.agent.write(text) for text in said]
    for memory in memories:
        ok(cast.agent.post(f"/memories/{memory['id']}/forget"))
    for model in (Memory, Transition):
        model.objects.update(created_at=F("created_at") - timedelta(days=8))
    return memories
