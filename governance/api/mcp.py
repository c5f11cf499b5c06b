"""MCP over streamable HTTP. It is stateless, so any web process can answer any request."""

from functools import partial
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpResponse
from django.http.request import split_domain_port, validate_host
from django.views.decorators.csrf import csrf_exempt

from governance import limits
from governance.access.refusals import record_refusal
from governance.api.problems import problem_for
from governance.api.routes import memories, recall, status
from governance.api.routing import Bearer, Request, json_response
from governance.errors import Forbidden, Refusal
from governance.evaluation.feedback import FeedbackInput
from governance.formation.inputs import Write
from governance.inputs import parse
from governance.recall.inputs import ContextRequest, RecallRequest
from memory_admin.client.rest import read_answer


@csrf_exempt
def mcp(request: Request) -> HttpResponse:
    try:
        _refuse_foreign_origin(request)
        request.auth = Bearer()(request)
        return async_to_sync(_exchange)(request, request.body)
    except Exception as error:
        return problem_for(request, error)


def _refuse_foreign_origin(request: Request) -> None:
    """The protocol requires this, against DNS rebinding."""
    origin = request.headers.get("Origin")
    if not origin:
        return
    domain, _ = split_domain_port(origin.partition("://")[2])
    # A server that answers to any name has not thereby trusted every page.
    if not validate_host(domain, [host for host in settings.ALLOWED_HOSTS if host and host != "*"]):
        raise Forbidden("Pages from another origin may not call /mcp.")


async def _exchange(request: Request, body: bytes) -> HttpResponse:
    """Hand one request to the SDK's ASGI application. Tools come back to the request's thread, and its database."""
    # The SDK is slow to import, and a server that nobody calls by MCP need not hold it.
    import httpx2
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from memory_admin.client.mcp import build_server

    server = build_server(partial(_post, request), partial(status.get_caller, request), sync_to_async)
    sessions = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.BODY_BYTES
    )
    headers = [(name.encode(), value.encode("latin-1")) for name, value in request.headers.items() if value]
    async with sessions.run():
        forwarded = httpx2.Request(str(request.method), "http://localhost/mcp", headers=headers, content=body)
        answer = await httpx2.ASGITransport(sessions.handle_request).handle_async_request(forwarded)
        return HttpResponse(await answer.aread(), status=answer.status_code, headers=dict(answer.headers))


def _post(request: Request, path: str, body: dict[str, Any]) -> Any:
    """What the client's `post` would give, without leaving this process."""
    try:
        result = _call_view(request, path, body)
        response = json_response(result[1] if isinstance(result, tuple) else result)
    except Exception as error:
        if isinstance(error, Refusal):
            record_refusal(request.auth, error, "mcp")
        response = problem_for(request, error)
    return read_answer(response.status_code, response.content)


def _call_view(request: Request, path: str, body: dict[str, Any]) -> Any:
    match path.split("/")[1:]:
        case ["memories"]:
            return memories.write_memory(request, parse(Write, body))
        case ["memories", memory_id, "forget"]:
            return memories.forget_memory(request, UUID(memory_id))
        case ["recall"]:
            return recall.recall_memories(request, parse(RecallRequest, body))
        case ["context"]:
            return recall.get_context(request, parse(ContextRequest, body))
        case ["feedback"]:
            return recall.send_feedback(request, parse(FeedbackInput, body))
    raise LookupError(f"No view is known for a tool's call to {path}.")
