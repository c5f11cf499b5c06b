"""Errors as application/problem+json."""

import errno
import logging
from http import HTTPStatus

import orjson
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from ninja.errors import HttpError, ValidationError

from governance import limits
from governance.api.openapi import PROBLEM_TYPE, REFUSAL_HEADERS
from governance.api.routing import json_response
from governance.audit.requests import View
from governance.errors import Refusal
from governance.inputs import describe_problems
from governance.operations.checks import describe_outage

logger = logging.getLogger(__name__)


def problem(status: int, detail: str) -> HttpResponse:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    response = json_response(body, status, PROBLEM_TYPE)
    for name, value in REFUSAL_HEADERS.get(status, {}).items():
        response[name] = value
    return response


def problem_for(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    match error:
        case Refusal():
            return problem(error.status, str(error))
        case ValidationError():
            # The first two parts of a location are the request's part and the view's parameter.
            errors = [{**each, "loc": each["loc"][2:] or each["loc"][-1:]} for each in error.errors]
            return problem(422, describe_problems(errors))
        case HttpError(__cause__=orjson.JSONDecodeError() as cause):
            return problem(422, f"The body is not valid JSON: {cause}")
        case HttpError():
            return problem(error.status_code, str(error))
        case TooManyFieldsSent():
            return problem(422, "The address has too many query parameters.")
        case RequestDataTooBig():
            return problem(413, f"The request body is over the limit of {limits.BODY_BYTES} bytes.")
        case DataError():
            return problem(422, "A value is too long or too large for the database, or holds a NUL character.")
        case OperationalError() | InterfaceError() | OSError(errno=errno.ENOSPC):
            logger.error("The database or the disk failed a request", exc_info=error)
            return problem(503, describe_outage(error))
    logger.error("Unexpected error", exc_info=error if isinstance(error, Exception) else None)
    return problem(500, "An unexpected error occurred. The server's log has it under this X-Request-Id.")


def method_problem_middleware(get_response: View) -> View:
    """django-ninja answers a wrong method in plain text, before any of its exception handlers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and request.path.startswith("/api/"):
            allowed = response["Allow"]
            response = problem(405, f"This route takes {allowed}.")
            response["Allow"] = allowed
        return response

    return middleware
