"""The web application."""

import gc
import io
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils.module_loading import import_string

from governance import limits
from memory_admin.startup import warm_up
from memory_admin.supervisor import stop_with_parent

_KEY_PATHS = ("/api/", "/mcp", "/v1/", "/v2/", "/v3/")


class _KeyHandler(WSGIHandler):
    """For callers with an API key, who have no session, cookies or pages, and skip the middleware for those."""

    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware, self._template_response_middleware, self._exception_middleware = [], [], []  # type: ignore[var-annotated]
        chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]
        for path in reversed(settings.API_MIDDLEWARE):
            chain = import_string(path)(chain)
        self._middleware_chain = chain


stop_with_parent()
_for_people, _for_keys = get_wsgi_application(), _KeyHandler()
get_resolver().url_patterns  # noqa: B018 - import every view now, not during the first request
warm_up()
gc.freeze()  # so that collections during requests need not walk all that was imported


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django reads only as much of a body as Content-Length says, and a chunked request has none.
        body = environ["wsgi.input"].read(limits.BODY_BYTES + 1)
        environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    handler = _for_keys if environ["PATH_INFO"].startswith(_KEY_PATHS) else _for_people
    return handler(environ, start_response)
