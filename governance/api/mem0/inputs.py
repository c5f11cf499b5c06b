"""What Mem0's client sends."""

import ast
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from governance import limits
from governance.api.mem0.mapping import OWNERS, Json
from governance.errors import Invalid
from governance.inputs import Input, Metadata, Moment, Name, Text, parse
from memory_admin.client.turns import text_of

_LONGEST_QUERY_FILTER = 4_000


class Owned(BaseModel):
    """The client passes on any keyword that it is given, so those that mean nothing here are ignored."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    user_id: Name | None = None
    agent_id: Name | None = None
    run_id: Name | None = None
    app_id: Name | None = None

    def owners(self) -> dict[str, str]:
        return self.model_dump(include=set(OWNERS), exclude_none=True)


class Expiring(BaseModel):
    expiration_date: Annotated[date, Field(lt=date(9998, 12, 31))] | None = None

    @property
    def valid_to(self) -> datetime | None:
        """A memory lasts through the day on which it expires."""
        if self.expiration_date is None:
            return None
        return datetime.combine(self.expiration_date + timedelta(days=1), time(), UTC)


class Said(BaseModel):
    role: Literal["user", "assistant", "tool", "system", "developer"]
    content: Annotated[str, BeforeValidator(text_of)] = ""
    name: Name | None = None


class Addition(Owned, Expiring):
    messages: list[Said] = Field(min_length=1, max_length=limits.BATCH)
    filters: Owned = Owned()
    metadata: Metadata = {}
    infer: bool = True
    timestamp: Moment | None = None

    def owners(self) -> dict[str, str]:
        direct, filtered = super().owners(), self.filters.owners()
        if direct | filtered != filtered | direct:
            raise Invalid("An id is given twice, with different values.")
        return direct | filtered


class Selection(Owned):
    filters: Metadata = {}
    metadata: Metadata = {}
    categories: list[Name] = []
    start_date: str | None = None
    end_date: str | None = None
    show_expired: bool = False

    def as_filter(self) -> Json:
        shorthand = {
            "metadata": self.metadata,
            "categories": self.categories and {"in": self.categories},
            "created_at": {name: day for name, day in (("gte", self.start_date), ("lte", self.end_date)) if day},
        }
        return {"AND": [self.filters, self.owners(), {name: value for name, value in shorthand.items() if value}]}


class Question(Selection):
    query: Text
    top_k: int = Field(10, ge=1, le=1_000)
    threshold: float = 0


class PageNumber(Input):
    page: int = Field(1, ge=1)
    page_size: int = Field(100, ge=1, le=limits.PAGE)


class Deletion(Owned):
    filters: str = Field("{}", max_length=_LONGEST_QUERY_FILTER)

    def as_filter(self) -> Json:
        """The client puts a dictionary in the query as Python's repr of it."""
        try:
            filters = ast.literal_eval(self.filters)
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            raise Invalid("filters: not a dictionary, so nothing was deleted") from None
        return parse(Selection, {"filters": filters, **self.owners()}).as_filter()


class Edit(Expiring):
    text: Text | None = None
    metadata: Metadata | None = None
    timestamp: Moment | None = None


class BatchItem(Edit):
    memory_id: UUID


class Batch(BaseModel):
    memories: list[BatchItem] = Field(min_length=1, max_length=limits.BATCH)


class Rating(BaseModel):
    memory_id: UUID
    feedback: Literal["POSITIVE", "NEGATIVE", "VERY_NEGATIVE"] | None = None
    feedback_reason: Any = None
