from django.db.models import OuterRef

from governance.evolution import ageing, consolidation, profiles
from governance.lifecycle.jobs import Work, tenants_with

WORK = [
    Work(
        "consolidate",
        "Compare new memories with their neighbours",
        consolidation.consolidate,
        due=lambda now: tenants_with(consolidation.waiting(OuterRef("id"))),
        calls_out=True,
    ),
    Work("expire", "Expire memories", ageing.expire_some, due=ageing.tenants_to_expire),
    Work("note_use", "Note when memories were last used", ageing.note_use, due=ageing.tenants_with_new_use, every=60),
    *profiles.WORK,
]
