"""The web application."""

import gc
import io
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from governance import limits
from memory_admin.startup import warm_up

_django = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018 - import every view now, not during the first request
warm_up()
gc.freeze()  # so that collections during requests need not walk all that was imported


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django reads only as much of a body as Content-Length says, and a chunked request has none.
        body = environ["wsgi.input"].read(limits.BODY_BYTES + 1)
        environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    return _django(environ, start_response)
