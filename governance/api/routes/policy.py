from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import BaseModel, Field

from governance.access.policy import Policy
from governance.api.routes.quality import FailingFixtureView
from governance.api.routes.status import JobView
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.inputs import Input, parse
from governance.lifecycle.jobs import describe_job
from governance.lifecycle.turns import long_turn
from governance.models import PolicyVersion, Status
from governance.models.views import viewed
from governance.policies import versions
from governance.policies.rehearsal import rehearse
from governance.policies.rescan import request_rescan

router = Router(tags=["policy"])


class _Saving(Input):
    force: bool = Field(False, description="Save it even if fixtures would start failing, which is otherwise a 409.")


class PolicyChange(_Saving):
    rules: Policy = Field(description="Settings that are left out stay as they are.")
    based_on: int | None = Field(None, ge=1, lt=2**31, description="409 if this is no longer the current version.")

    def applied_to(self, current: Policy) -> Policy:
        return parse(Policy, current.model_dump() | self.rules.model_dump(exclude_unset=True))


class Rollback(_Saving):
    version: int = Field(ge=1, lt=2**31)


class DifferenceView(BaseModel):
    setting: str
    before: Any
    after: Any


class EffectView(BaseModel):
    memory_id: UUID
    text: str
    before: Status
    after: Status


class RehearsalView(BaseModel):
    differences: list[DifferenceView]
    writes: int
    sampled: int
    stored_to_redact: int
    effects: list[EffectView]
    cases_a_day_before: float
    cases_a_day_after: float
    failing_fixtures: list[FailingFixtureView]


class VersionView(BaseModel):
    version: int
    author: str
    created_at: datetime
    rules: Policy
    changes: list[DifferenceView]


def _view(row: PolicyVersion) -> dict[str, Any]:
    return viewed(VersionView, row, changes=[each._asdict() for each in versions.changes_in(row)])


@router.get("/policy", response=VersionView)
def get_policy(request: Request) -> Any:
    return _view(versions.version_of(request.auth, request.auth.tenant.policy_version))


@router.patch("/policy", response=VersionView)
def change_policy(request: Request, body: PolicyChange) -> Any:
    """Saves a new version. A change to redaction or screening starts a rescan of what is stored."""
    policy = body.applied_to(request.auth.policy)
    return _view(versions.save_policy(request.auth, policy, body.based_on, force=body.force))


@router.post("/policy/dry-run", response=RehearsalView)
def rehearse_policy(request: Request, body: PolicyChange) -> Any:
    """What the change would have done to the last week's writes, its cases a day, and the fixtures it would fail."""
    with long_turn(request.auth):
        return rehearse(request.auth, body.applied_to(request.auth.policy)).summary()


@router.get("/policy/versions", response=Page[VersionView])
def list_policy_versions(request: Request, paging: Query[Paging]) -> Any:
    return paged(versions.history(request.auth), paging, lambda page: list(map(_view, page)))


@router.post("/policy/rollback", response=VersionView)
def roll_policy_back(request: Request, body: Rollback) -> Any:
    return _view(versions.roll_back(request.auth, body.version, force=body.force))


@router.post("/policy/rescan", response={202: JobView})
def start_rescan(request: Request) -> Any:
    """Redact and screen what is stored again, as after an upgrade."""
    return 202, describe_job(request_rescan(request.auth))
