"""Probes for load balancers."""

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from governance.api.problems import problem
from governance.api.routing import json_response
from governance.errors import Unavailable
from governance.inference.embedder import default_encoder
from governance.models import Tenant


def healthz(request: HttpRequest) -> HttpResponse:
    """200 once this process can take writes."""
    try:
        Tenant.objects.exists()
        default_encoder()
    except DatabaseError:
        return problem(503, "The database is unavailable.")
    except Unavailable as error:
        return problem(503, str(error))
    return json_response({"status": "ok"})
