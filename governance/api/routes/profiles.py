from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel

from governance.access.grants import ScopeName
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.evolution.profiles import decisions
from governance.evolution.profiles.drafting import DraftRequest, draft_post
from governance.inputs import Input, parse
from governance.models import ReflectionKind, ReflectionStatus
from governance.recall.answers import HitView
from governance.recall.profile import show_profile
from governance.review.suppression import Reasoned

router = Router(tags=["profiles"])


class ProfileView(BaseModel):
    scope: str
    version: int
    updated_at: datetime
    profile: dict[str, Any]
    evidence: dict[str, list[UUID]]


class ChangeView(BaseModel):
    trait: str
    before: str | int | None
    after: str | int | None
    posts: list[UUID]


class ReflectionView(BaseModel):
    id: UUID
    scope: str
    kind: ReflectionKind
    status: ReflectionStatus
    version: int | None
    base_version: int
    profile: dict[str, Any]
    changes: list[ChangeView]
    posts: list[UUID]
    created_at: datetime
    decided_by: str
    decided_at: datetime | None
    reason: str


class ReflectionFilter(Input):
    scope: ScopeName | None = None
    status: ReflectionStatus | None = None


class DraftView(BaseModel):
    recall_id: UUID
    prompt: str
    draft: str | None
    examples: list[HitView]


@router.get("/profiles/{path:scope}", response=ProfileView)
def get_profile(request: Request, scope: str) -> Any:
    parse(ReflectionFilter, {"scope": scope})
    return show_profile(request.auth, scope)


@router.get("/reflections", response=Page[ReflectionView])
def list_reflections(request: Request, wanted: Query[ReflectionFilter], paging: Query[Paging]) -> Any:
    """The history of profiles, and the changes that wait for approval. Newest first."""
    rows = decisions.visible_reflections(request.auth)
    if wanted.scope:
        request.auth.require_read(wanted.scope)
        rows = rows.filter(profile__scope__name=wanted.scope)
    if wanted.status:
        rows = rows.filter(status=wanted.status)
    return paged(rows, paging, lambda page: decisions.show_reflections(request.auth, page))


@router.post("/reflections/{uuid:reflection_id}/decision", response=ReflectionView)
def decide_reflection(request: Request, reflection_id: UUID, body: decisions.ReflectionDecision) -> Any:
    return decisions.show_reflections(request.auth, [decisions.decide(request.auth, reflection_id, body)])[0]


@router.post("/reflections/{uuid:reflection_id}/rollback", response=ReflectionView)
def roll_back_profile(request: Request, reflection_id: UUID, body: Reasoned) -> Any:
    """Makes a new version with this one's traits."""
    return decisions.show_reflections(request.auth, [decisions.roll_back(request.auth, reflection_id, body.reason)])[0]


@router.post("/drafts", response=DraftView)
def make_draft(request: Request, body: DraftRequest) -> Any:
    """A prompt from the profile and the five most similar posts. `draft` is null unless an LLM is configured."""
    return draft_post(request.auth, body)
