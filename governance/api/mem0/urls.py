"""The routes that Mem0's client calls, under /v1, /v2 and /v3."""

from typing import Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Query
from ninja.errors import HttpError, ValidationError

from governance.access.principals import Principal
from governance.api.mem0 import adding, changing, inputs, reading
from governance.api.mem0.mapping import Json, as_mem0
from governance.api.problems import problem_for
from governance.api.routing import Bearer, Request, Router
from governance.errors import NotFound
from governance.inputs import parse
from governance.lifecycle.turns import long_turn
from governance.models import HELD
from governance.recall.browse import show

router = Router()


@router.get("/v1/ping/")
def ping(request: Request) -> Json:
    slug = request.auth.tenant.slug
    return {"status": "ok", "org_id": slug, "project_id": slug, "user_email": None}


@router.post("/v3/memories/add/")
def add(request: Request, body: inputs.Addition) -> Json:
    return adding.add(request.auth, body)


@router.get("/v1/event/{uuid:event_id}/")
def get_event(request: Request, event_id: UUID) -> Json:
    return adding.event(request.auth, event_id)


@router.post("/v3/memories/search/")
def search(request: Request, body: inputs.Question) -> Json:
    return {"results": reading.search(request.auth, body)}


@router.post("/v3/memories/")
def get_all(request: Request, body: inputs.Selection, paging: Query[inputs.PageNumber]) -> Json:
    count, results = reading.page_of(request.auth, body, paging)

    def link(page: int) -> str | None:
        exists = page >= 1 and (page - 1) * paging.page_size < count
        return request.build_absolute_uri(f"?page={page}&page_size={paging.page_size}") if exists else None

    return {"count": count, "next": link(paging.page + 1), "previous": link(paging.page - 1), "results": results}


@router.get("/v1/memories/{uuid:memory_id}/")
def get(request: Request, memory_id: UUID) -> Json:
    return as_mem0(show(request.auth, [reading.current_version(request.auth, memory_id)])[0])


@router.put("/v1/memories/{uuid:memory_id}/")
def update(request: Request, memory_id: UUID, body: inputs.Edit) -> Json:
    return changing.update(request.auth, [(memory_id, body)])[0]


@router.delete("/v1/memories/{uuid:memory_id}/")
def delete(request: Request, memory_id: UUID, delete_linked: bool = False) -> Json:
    """Earlier versions always go with a memory, so `delete_linked` changes nothing."""
    changing.delete(request.auth, [memory_id])
    return {"message": "Memory deleted successfully!"}


@router.get("/v1/memories/{uuid:memory_id}/history/")
def history(request: Request, memory_id: UUID) -> list[Json]:
    return reading.history(request.auth, memory_id)


@router.delete("/v1/memories/")
def delete_all(request: Request, which: Query[inputs.Deletion]) -> Json:
    return _delete_matching(request.auth, which.as_filter())


@router.post("/v1/feedback/")
def feedback(request: Request, body: inputs.Rating) -> Json:
    return {"id": changing.rate(request.auth, body), "feedback": body.feedback, "feedback_reason": body.feedback_reason}


@router.get("/v1/entities/")
def users(request: Request) -> Json:
    results = reading.entities(request.auth)
    return {"count": len(results), "next": None, "previous": None, "results": results}


@router.delete("/v2/entities/{kind}/{path:name}/")
def delete_user(request: Request, kind: Literal["user", "agent", "run", "app"], name: str) -> Json:
    return _delete_matching(request.auth, parse(inputs.Deletion, {f"{kind}_id": name}).as_filter())


@router.put("/v1/batch/")
def batch_update(request: Request, body: inputs.Batch) -> Json:
    with long_turn(request.auth):
        results = changing.update(request.auth, [(item.memory_id, item) for item in body.memories])
    held = sum(result["status"] in HELD for result in results)
    return {"message": f"Updated {len(results) - held} memories; {held} held for review.", "results": results}


@router.delete("/v1/batch/")
def batch_delete(request: Request, body: inputs.Batch) -> Json:
    with long_turn(request.auth):
        changing.delete(request.auth, [item.memory_id for item in body.memories])
    return {"message": f"Deleted {len(body.memories)} memories."}


def _delete_matching(principal: Principal, given: Json) -> Json:
    with long_turn(principal):
        count = changing.delete_matching(principal, given)
    return {"message": f"Deleted {count} memories.", "count": count, "event_id": adding.finished_event(principal)}


class _Token(Bearer):
    def __call__(self, request: HttpRequest) -> Principal:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        return self.authenticate(request, secret.strip()) if scheme == "Token" else super().__call__(request)


def _refusal(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    response = problem_for(request, error)
    response["Content-Type"] = "application/json"  # the client reads `detail` from nothing else
    return response


@csrf_exempt
def _unsupported(request: HttpRequest) -> HttpResponse:
    return _refusal(request, NotFound("There is no such memory, or this part of Mem0's API is not served here."))


api = NinjaAPI(auth=_Token(), openapi_url=None, docs_url=None, urls_namespace="mem0")
for failure in (Exception, HttpError, ValidationError):
    api.add_exception_handler(failure, _refusal)
api.add_router("", router)

# Ninja adds a route for its own root, which here would hide the console's home page.
_routes, _application, _namespace = api.urls
urlpatterns = [
    path("", ([route for route in _routes if str(route.pattern)], _application, _namespace)),
    re_path("^v[123]/", _unsupported, name="mem0-unknown"),
]
