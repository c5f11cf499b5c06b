"""What every REST route shares: authentication, JSON rendering and paging."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar
from uuid import UUID

import ninja
import orjson
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja.security import HttpBearer
from pydantic import BaseModel, Field

from governance import limits
from governance.access.keys import authenticate
from governance.access.principals import Principal
from governance.access.refusals import record_refusal
from governance.errors import Invalid, Refusal, Unauthenticated
from governance.inputs import Input

ItemT = TypeVar("ItemT")
RowT = TypeVar("RowT", bound=Model)


class Request(HttpRequest):
    auth: Principal


class Bearer(HttpBearer):
    def __call__(self, request: HttpRequest) -> Principal:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("Send an API key as Authorization: Bearer KEY.")
        return self.authenticate(request, secret.strip())

    def authenticate(self, request: HttpRequest, token: str) -> Principal:
        return authenticate(token)


def json_response(body: Any, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    content = orjson.dumps(body, option=orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY)
    headers = {"Content-Length": len(content), "Cache-Control": "no-store"}
    return HttpResponse(content, status=status, content_type=content_type, headers=headers)


class Router(ninja.Router):
    """Views return plain data, or a status and plain data. `response=` documents it, and tests hold them to it."""

    def add_api_operation(self, path: str, methods: list[str], view_func: Callable[..., Any], **options: Any) -> None:
        @wraps(view_func)
        def view(request: Request, **arguments: Any) -> HttpResponseBase:
            _refuse_unknown_parameters(request, view._ninja_operation)  # type: ignore[attr-defined]
            try:
                result = view_func(request, **arguments)
            except Refusal as refusal:
                if isinstance(request.auth, Principal):  # An operator has no tenant, and so no log.
                    record_refusal(request.auth, refusal, view_func.__name__)
                raise
            if isinstance(result, HttpResponseBase):
                return result
            status, body = result if isinstance(result, tuple) else (200, result)
            return json_response(body, status)

        options["operation_id"] = view_func.__name__
        super().add_api_operation(path, methods, view, **options)


def _refuse_unknown_parameters(request: HttpRequest, operation: Any) -> None:
    """A misspelt or repeated filter must not quietly change the answer."""
    if not request.META.get("QUERY_STRING"):
        return
    queries = [model for model in operation.models if model.__ninja_param_source__ == "query"]
    known = {name for model in queries for name in model.__ninja_flatten_map__}
    if unknown := sorted(set(request.GET) - known):
        raise Invalid(f"{unknown[0][:60]}: unknown query parameter")
    if repeated := [name for name, values in request.GET.lists() if len(values) > 1]:
        raise Invalid(f"{repeated[0]}: takes one value")


class Page(BaseModel, Generic[ItemT]):
    items: list[ItemT]
    next: str | None


class Paging(Input):
    limit: int = Field(50, ge=1, le=limits.PAGE)
    cursor: UUID | None = None


def paged(
    rows: QuerySet[RowT], paging: Paging, render: Callable[[list[RowT]], list[Any]], *, newest_first: bool = True
) -> dict[str, Any]:
    rows = rows.order_by("-id" if newest_first else "id")
    if paging.cursor:
        rows = rows.filter(**{"id__lt" if newest_first else "id__gt": paging.cursor})
    found = list(rows[: paging.limit + 1])
    page = found[: paging.limit]
    return {"items": render(page), "next": str(page[-1].pk) if len(found) > paging.limit else None}


def idempotency_key(request: HttpRequest) -> str | None:
    return request.META.get("HTTP_IDEMPOTENCY_KEY")
