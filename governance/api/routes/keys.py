from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Query
from pydantic import BaseModel

from governance.access import gate
from governance.access.grants import ScopeName
from governance.access.keys import NewKey, Rotation, create_key, key_state, keys, revoke_key, rotate_key
from governance.access.principals import Can
from governance.access.reach import describe_scopes, listed_scopes
from governance.api.routes.members import GranteeView
from governance.api.routing import Page, Paging, Request, Router, paged
from governance.models import ApiKey, Role, ScopeKind, Source, Status
from governance.models.views import viewed

router = Router(tags=["keys"])


class KeyView(GranteeView):
    name: str
    prefix: str
    state: Literal["active", "retiring", "expired", "revoked"]
    owner: UUID | None
    max_source: Source
    expires_at: datetime | None
    revoked_at: datetime | None
    last_used_at: datetime | None
    successor: UUID | None


class NewKeyView(KeyView):
    secret: str


class HolderView(BaseModel):
    ref: str
    name: str
    role: Role
    read: bool
    write: bool


class ScopeAccessView(BaseModel):
    id: UUID
    name: str
    kind: ScopeKind
    created_at: datetime
    memories: dict[Status, int]
    reached_by: list[HolderView]


class ScopeQuery(Paging):
    scope: ScopeName | None = None


def _key(key: ApiKey, secret: str | None = None) -> dict[str, Any]:
    return viewed(NewKeyView if secret else KeyView, key, state=key_state(key), owner=key.owner_id, secret=secret)


@router.get("/keys", response=Page[KeyView])
def list_keys(request: Request, paging: Query[Paging]) -> Any:
    return paged(keys(request.auth), paging, lambda page: [_key(key) for key in page])


@router.post("/keys", response={201: NewKeyView})
def post_key(request: Request, body: NewKey) -> Any:
    """The secret is given only now."""
    return 201, _key(*create_key(request.auth, body))


@router.get("/keys/{uuid:key_id}", response=KeyView)
def get_key(request: Request, key_id: UUID) -> Any:
    return _key(gate.one(keys(request.auth), key_id))


@router.delete("/keys/{uuid:key_id}", response=KeyView)
def delete_key(request: Request, key_id: UUID) -> Any:
    """Revoke it, from its next request on."""
    request.auth.require(Can.ADMINISTER)
    key = gate.one(keys(request.auth), key_id)
    revoke_key(request.auth, key)
    key.refresh_from_db()
    return _key(key)


@router.post("/keys/{uuid:key_id}/rotate", response={201: NewKeyView})
def post_key_rotation(request: Request, key_id: UUID, body: Rotation) -> Any:
    return 201, _key(*rotate_key(request.auth, key_id, body))


@router.get("/scope-access", response=Page[ScopeAccessView])
def list_scope_access(request: Request, query: Query[ScopeQuery]) -> Any:
    """Each scope's memories counted by state, and the members and working keys that reach it."""
    scopes = listed_scopes(request.auth)
    scopes = scopes.filter(name=query.scope) if query.scope else scopes
    return paged(scopes, query, lambda page: describe_scopes(request.auth, page))
