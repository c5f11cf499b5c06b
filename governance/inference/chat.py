"""The optional language model. Callers send it redacted text only, and trust nothing that it returns."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel

from governance.errors import Unavailable
from governance.inference.endpoint import Declined, Endpoint, PassingFailure, Result

Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True)
class ChatModel:
    endpoint: Endpoint
    name: str
    reply_tokens: int = 4096

    def complete(self, system: str, user: str) -> str:
        return self._ask(system, user, str.strip)

    def structured(self, system: str, user: str, schema: type[Schema]) -> Schema:
        shape = schema.model_json_schema()
        # Servers use response_format to constrain the tokens, but not all of them show it to the model.
        system = f"{system}\n\nAnswer with one JSON object that follows this schema:\n{json.dumps(shape)}"
        response_format = {"type": "json_schema", "json_schema": {"name": schema.__name__, "schema": shape}}

        def read(text: str) -> Schema:
            return schema.model_validate_json(text[text.index("{") : text.rindex("}") + 1])

        return self._ask(system, user, read, response_format=response_format)

    def _ask(self, system: str, user: str, read: Callable[[str], Result], **options: Any) -> Result:
        body = {
            "model": self.name,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "max_completion_tokens": self.reply_tokens,
            "store": False,  # else an OpenAI project may log the call, where erasure cannot reach
            **options,
        }
        return self.endpoint.post("chat/completions", body, lambda reply: read(_whole_text(reply)))


def _whole_text(reply: Any) -> str:
    choice = reply["choices"][0]
    if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
        raise Declined("The language model declined the text.")
    text = choice["message"].get("content")
    if choice.get("finish_reason") == "length":
        raise PassingFailure("ran out of tokens before the end of its reply")
    if isinstance(text, str) and text.lstrip().startswith("<think>"):
        # Some servers leave a model's reasoning before its answer, with any drafts in it.
        text = text.partition("</think>")[2]
    if not isinstance(text, str) or not text.strip():
        raise PassingFailure("sent an empty reply")
    return text


def configured_chat() -> ChatModel | None:
    url, name, key = (os.environ.get(f"MEMORY_ADMIN_LLM_{part}", "").strip() for part in ("URL", "MODEL", "KEY"))
    if not url and not name:
        return None
    if not url or not name:
        raise Unavailable("Set both MEMORY_ADMIN_LLM_URL and MEMORY_ADMIN_LLM_MODEL, or neither.")
    return _shared_chat(url, name, key, _seconds())


def _seconds() -> float:
    value = os.environ.get("MEMORY_ADMIN_LLM_TIMEOUT", "").strip() or "120"
    if not value.replace(".", "", 1).isdecimal() or not float(value):
        raise Unavailable("MEMORY_ADMIN_LLM_TIMEOUT must be a number of seconds above zero.")
    return float(value)


@cache
def _shared_chat(url: str, name: str, key: str, seconds: float) -> ChatModel:
    """One for each process, so that its connections are reused."""
    return ChatModel(Endpoint(url, key, timeout=seconds), name)
