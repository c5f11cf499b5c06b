"""Probes for load balancers and Prometheus."""

import secrets
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path
from prometheus_client import CONTENT_TYPE_LATEST

from governance.api.problems import problem
from governance.api.routing import json_response
from governance.operations import checks
from governance.operations.metrics import exposition


def _probe(wanted: dict[str, checks.Check]) -> HttpResponse:
    # Anyone may ask, so the answer names what is down but not where it lives.
    if down := [name for name, (passed, _) in checks.run(wanted).items() if not passed]:
        return problem(503, f"Unavailable: {', '.join(down)}. `memory-admin doctor` says why.")
    return json_response({"status": "ok"})


def healthz(request: HttpRequest) -> HttpResponse:
    return _probe(checks.FOR_WRITES)


def readyz(request: HttpRequest) -> HttpResponse:
    return _probe(checks.FOR_READINESS)


def metrics(request: HttpRequest) -> HttpResponse:
    if settings.METRICS_TOKEN:
        given = request.headers.get("Authorization", "")
        allowed = secrets.compare_digest(given.encode(), f"Bearer {settings.METRICS_TOKEN}".encode())
    else:
        addresses = {request.META["REMOTE_ADDR"], urlsplit(settings.PUBLIC_URL).hostname}
        allowed = addresses <= {"127.0.0.1", "::1", "localhost"}
    if not allowed:
        return problem(401, "Send MEMORY_ADMIN_METRICS_TOKEN as a bearer token.")
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_LATEST)


urlpatterns = [path(view.__name__, view, name=view.__name__) for view in (healthz, readyz, metrics)]
