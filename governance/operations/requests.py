"""Counting, timing and logging each request by its route's name."""

import logging
import time

from django.http import HttpRequest, HttpResponse
from prometheus_client import Histogram

from governance.audit.requests import View

logger = logging.getLogger(__name__)

_SECONDS = Histogram(
    "memory_admin_request_seconds",
    "Time to answer a request",
    ["route", "status"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
)


def measuring_middleware(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        taken = time.perf_counter() - start
        route = request.resolver_match.view_name if request.resolver_match else "other"
        _SECONDS.labels(route, response.status_code).observe(taken)
        fields = {"route": route, "status": response.status_code, "ms": round(taken * 1000, 1)}
        logger.info("Answered", extra={"fields": fields})
        return response

    return middleware
