"""The lines of an export. Writing and reading share these shapes, and a line that is read is trusted no further."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from governance.access.grants import ScopeName
from governance.inputs import Actor, Moment
from governance.models import CaseStatus, LinkKind, MemoryType, Queue, Source, Status, Verdict

Code = Annotated[str, Field(pattern=r"^[a-z0-9_.:-]{1,40}$")]
Ref = Annotated[str, Field(pattern=r"^(from:)?(system|operator|(key|user):[0-9a-f-]{36})$")]
Position = Annotated[int, Field(ge=0, lt=2**31)]
FreeText = Annotated[str, AfterValidator(lambda text: text.replace("\0", "").encode(errors="replace").decode())]
EpisodeName = Annotated[FreeText, Field(min_length=1, max_length=400)]


class Part(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_enum_values=True, allow_inf_nan=False)


class Line(Part):
    kind: ClassVar[str]


class MessageLine(Line):
    kind = "message"

    scope: ScopeName
    episode: EpisodeName
    position: Position
    role: Annotated[str, Field(pattern=r"^[a-z]{1,16}$")]
    source: Source
    name: FreeText = ""
    content: FreeText
    said_at: Moment
    timed: bool = False  # whether its sender gave that time, and so will in a later copy of the conversation


class FactPart(Part):
    subject: str
    predicate: str
    object: str
    single_valued: bool = False
    inferred: bool = False
    source: Source | Literal[""] = ""
    confidence: float = Field(1, ge=0, le=1)
    observed_at: Moment
    valid_from: Moment
    valid_to: Moment | None = None  # for readers; an import derives it from the timeline


class SpanPart(Part):
    message: Position
    start: Position
    end: Position


class ActorPart(Actor, extra="ignore"):
    pass


class EvidencePart(Part):
    created_at: Moment
    writer: Ref
    actor: ActorPart = ActorPart()
    source: Source
    episode: EpisodeName | None = None
    spans: list[SpanPart] = []
    blocked: bool = False


class TransitionPart(Part):
    created_at: Moment
    before: Status
    after: Status
    previous: dict[str, str | None] = {}
    made_by: Ref
    code: Code
    reason: FreeText = ""
    cause: UUID | None = None  # such as a decision's id
    undone: bool = False


class RedactionPart(Part):
    field: Code
    kind: Annotated[str, Field(pattern=r"^\w{1,24}$")]
    placeholder: Annotated[str, Field(pattern=r"^\[\w{1,24}_[0-9a-f]{4}\]$")]


class MemoryLine(Line):
    """The fields of a write are checked as those of any write are."""

    kind = "memory"

    id: UUID
    lineage: UUID
    text: str
    scope: ScopeName
    type: MemoryType
    source: Source
    speaker: str = ""
    episode: EpisodeName | None = None
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    importance: float = 0.5
    status: Status
    released: bool = False
    verdict: Verdict = Verdict.NONE
    suppressed_until: Moment | None = None
    feedback_score: float = 0
    writer: Ref
    created_at: Moment
    observed_at: datetime
    valid_from: datetime
    valid_to: Moment | None = None  # for readers: the earlier of the next two
    expires_at: Moment | None = None
    facts_end_at: Moment | None = None
    redactions: list[RedactionPart] = []
    facts: list[FactPart] = []
    evidence: list[EvidencePart] = []
    history: list[TransitionPart] = []


class LinkLine(Line):
    kind = "link"

    origin: UUID
    relation: LinkKind | Literal["replaces", "superseded_by"]
    target: UUID


class FindingPart(Part):
    rule: Code
    field: Code | None = None
    start: Position | None = None
    end: Position | None = None
    score: float | None = None


class DecisionPart(Part):
    id: UUID
    state: Literal["applied", "undone"] = "applied"
    created_at: Moment
    action: Annotated[str, Field(pattern=r"^[a-z_]{1,24}$")]
    reason: FreeText = ""
    decided_by: Ref
    confirmed_by: Ref | Literal[""] = ""
    undone_by: Ref | Literal[""] = ""


class CaseLine(Line):
    kind = "case"

    queue: Queue
    status: CaseStatus
    memories: list[UUID] = Field(min_length=1)
    findings: list[FindingPart] = []
    decisions: list[DecisionPart] = []


LINES: dict[str, type[Line]] = {line.kind: line for line in (MessageLine, MemoryLine, LinkLine, CaseLine)}
