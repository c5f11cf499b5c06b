"""What django-ninja cannot read from a route's signature: its refusals, its files and its headers."""

from typing import Any

from pydantic import BaseModel, Field

PROBLEM_TYPE = "application/problem+json"
ANY_FILE = "application/octet-stream"

_REFUSALS = {
    401: "No valid key",
    403: "The role may not do this, a scope is not granted, or the quota is used up",
    404: "An id that is unknown, or not visible to this key",
    409: "The state forbids it",
    413: "Past a limit on size",
    422: "Bad input, or past a limit",
    429: "Over the key's rate, or too many long requests are waiting",
    503: "The database, the disk or a model is unavailable",
}
REFUSAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "1"}}
_BYTES = {"schema": {"type": "string", "format": "binary"}}

IDEMPOTENT = {
    "parameters": [
        {
            "in": "header",
            "name": "Idempotency-Key",
            "schema": {"type": "string", "maxLength": 255},
            "description": "A retry with the same key and body stores nothing more.",
        }
    ]
}
TAKES_A_FILE = {"requestBody": {"required": True, "content": {ANY_FILE: _BYTES}}}


class Problem(BaseModel):
    title: str
    status: int
    detail: str = Field(description="Names the cause.")


def gives_a_file(content_type: str) -> dict[str, Any]:
    return {"responses": {200: {"description": "The file", "content": {content_type: _BYTES}}}}


def with_refusals(schema: dict[str, Any]) -> dict[str, Any]:
    schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    schema["components"]["responses"] = {f"Problem{status}": _refusal(status) for status in _REFUSALS}
    references = {status: {"$ref": f"#/components/responses/Problem{status}"} for status in _REFUSALS}
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["responses"] |= references
    return schema


def _refusal(status: int) -> dict[str, Any]:
    return {
        "description": _REFUSALS[status],
        "headers": {name: {"required": True, "schema": {"type": "string"}} for name in REFUSAL_HEADERS.get(status, ())},
        "content": {PROBLEM_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
