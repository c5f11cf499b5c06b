"""One id for all that a request or job does."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

request_id: ContextVar[str] = ContextVar("request_id", default="")

View = Callable[[HttpRequest], HttpResponse]


@contextmanager
def new_request_id() -> Iterator[str]:
    token = request_id.set(secrets.token_hex(12))
    try:
        yield request_id.get()
    finally:
        request_id.reset(token)


def request_id_middleware(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        with new_request_id() as value:
            response = get_response(request)
        response["X-Request-Id"] = value
        return response

    return middleware
