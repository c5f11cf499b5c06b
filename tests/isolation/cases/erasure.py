from governance.erasure.receipts import scrub_and_sign
from governance.erasure.running import KIND
from governance.lifecycle.worker import finish
from governance.models import Job, Message, Receipt
from tests.cast import ok
from tests.isolation.world import ADMINS, AUDITORS, Scoped

CONFIRMED = {"reason": "asked", "confirmation": "erase"}


def seed(cast, marker, ids):
    erasure = ok(cast.admin.delete(f"/memories/{cast.admin.write(f'To be erased {marker}', 'user:gone')['id']}"))
    scrub_and_sign(finish(Job.objects.get(tenant=cast.tenant, kind=KIND)))
    hold = ok(cast.admin.post("/holds", {"scope": "user:held", "reason": marker}))
    said = [{"role": "user", "content": f"Hello {marker}"}]
    ok(cast.admin.post("/retain", {"scope": "user:gone", "episode": marker, "messages": said, "wait": True}))
    message = Message.objects.get(tenant=cast.tenant, episode__scope__name="user:gone")
    return {
        "erasure_id": erasure["id"],
        "receipt_id": Receipt.objects.get(tenant=cast.tenant).id,
        "hold_id": hold["id"],
        "message_id": message.id,
        "erased_episode_id": message.episode_id,
    }


def episode(ids):
    return {"episode_id": ids["erased_episode_id"]}


_READ = ["api:list_erasures", "api:get_erasure", "api:list_holds", "erasure-list", "erasure-detail", "erasure-receipt"]
CASES = {f"GET {name}": Scoped(AUDITORS) for name in [*_READ, "hold-list"]} | {
    "DELETE api:erase_memory": Scoped(ADMINS),
    "POST api:start_erasure": Scoped(
        ADMINS, body=lambda ids: {"scope": "user:ana", "names": ["Ana"], "reason": "asked"}
    ),
    "POST api:preview_erasure": Scoped(ADMINS, body=lambda ids: {"memory_id": ids["memory_id"]}),
    "POST api:export_subject": Scoped(ADMINS, body=lambda ids: {"scope": "user:ana", "names": ["Ana"]}),
    "POST api:place_hold": Scoped(ADMINS, body=lambda ids: {"scope": "user:ana", "reason": "claim"}),
    "DELETE api:release_hold": Scoped(ADMINS),
    "GET erase-person": Scoped(ADMINS),
    "POST erase-person": Scoped(ADMINS, body=lambda ids: {"scope": "user:ana", "names": "Ana"} | CONFIRMED),
    "GET erase-memory": Scoped(ADMINS),
    "POST erase-memory": Scoped(ADMINS, body=lambda ids: CONFIRMED),
    "GET erase-message": Scoped(ADMINS),
    "POST erase-message": Scoped(ADMINS, body=lambda ids: CONFIRMED),
    "GET erase-episode": Scoped(ADMINS, path=episode),
    "POST erase-episode": Scoped(ADMINS, path=episode, body=lambda ids: CONFIRMED),
    "GET hold-create": Scoped(ADMINS),
    "POST hold-create": Scoped(ADMINS, body=lambda ids: {"scope": "user:ana", "reason": "claim"}),
    "POST hold-release": Scoped(ADMINS),
}
