"""Rows as plain data."""

from typing import Any

from pydantic import BaseModel


def viewed(view: type[BaseModel], row: object, **given: Any) -> dict[str, Any]:
    """A row as the fields that its view names, and no others."""
    return {name: given[name] if name in given else getattr(row, name) for name in view.model_fields}
