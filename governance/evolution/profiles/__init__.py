"""A user's writing style, measured from their posts and changed a little at a time."""

from governance.evolution.profiles.reflecting import due_tenants, reflect_next
from governance.evolution.profiles.versions import forget_wording, scrub_erased
from governance.lifecycle.jobs import Work

__all__ = ["WORK", "forget_wording", "scrub_erased"]

WORK = [Work("profiles", "Reflect on new posts", reflect_next, due=due_tenants, calls_out=True)]
