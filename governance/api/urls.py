"""The REST API under /api/v1."""

from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser

from governance.api.openapi import with_refusals
from governance.api.problems import problem, problem_for
from governance.api.routes import memories, recall
from governance.api.routing import Bearer
from governance.discovery import submodules


class _FastParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return orjson.loads(request.body)


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        return with_refusals(super().get_openapi_schema(**options))


api = _Api(title="Memory Admin", version="1", auth=Bearer(), parser=_FastParser(), docs_url=None, urls_namespace="api")
for failure in (Exception, HttpError, ValidationError):
    api.add_exception_handler(failure, problem_for)
# Django tries routes in order, so those that agents call on every turn come first.
for module in sorted(submodules("governance.api.routes"), key=lambda each: each not in (memories, recall)):
    api.add_router("", module.router)


@csrf_exempt
def _no_such_route(request: HttpRequest) -> HttpResponse:
    return problem(404, "There is no such route or id. The routes are listed at /api/v1/openapi.json.")


urlpatterns = [path("", api.urls), re_path("", _no_such_route, name="api-unknown")]
