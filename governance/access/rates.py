"""Each key's requests a minute, counted in the cache that all web processes share."""

import time

from django.core.cache import cache

from governance.access.principals import Principal
from governance.errors import RateLimited


def count_request(principal: Principal) -> None:
    counter = f"rate:{principal.ref}:{int(time.time() // 60)}"
    made = cache.count(counter, timeout=120)  # type: ignore[attr-defined]
    if made > (allowed := principal.policy.requests_per_minute):
        raise RateLimited(f"This key is over its rate of {allowed} requests a minute.")
