"""An evidence pack: a period's events with the policy history, access lists, holds and receipts, all signed."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from django.db.models import F, Model, QuerySet
from django.utils import timezone

from governance.audit import keys
from governance.audit.export import Export
from governance.audit.signatures import canonical, timestamp
from governance.audit.verify_file import PACK_EVENTS, PACK_MANIFEST, member_digest
from governance.models import ApiKey, GroupRule, Hold, Membership, PolicyVersion, Receipt

_GRANTEE = ("role", "read", "write", "created_at")
_KEY = ("id", "name", "owner_id", "max_source", "expires_at", "revoked_at", "last_used_at")


def write_pack(export: Export, path: Path, actors: dict[str, str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as pack:
        with pack.open(PACK_EVENTS, "w", force_zip64=True) as events:
            export.write("jsonl", events)
        named = {"actors.json": [{"actor": ref, "name": name} for ref, name in sorted(actors.items())]}
        for name, rows in (_records(export) | named).items():
            pack.writestr(name, orjson.dumps(list(rows), option=orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z))
        manifest = {
            "type": "manifest",
            "tenant": str(export.tenant_id),
            "exported_at": timestamp(timezone.now()),
            "files": {name: member_digest(pack, name) for name in pack.namelist()},
            "successions": keys.successions(),
        }
        pack.writestr(PACK_MANIFEST, canonical(keys.sign(manifest)) + b"\n")


def _records(export: Export) -> dict[str, Iterable[Any]]:
    def until_then(model: type[Model]) -> QuerySet[Any]:
        rows = model._default_manager.filter(tenant_id=export.tenant_id).order_by("created_at")
        return rows.filter(created_at__lt=export.until) if export.until else rows

    receipts = until_then(Receipt).filter(created_at__gte=export.since) if export.since else until_then(Receipt)
    return {
        "policy-history.json": until_then(PolicyVersion).values("version", "created_at", "author", "rules"),
        "members.json": until_then(Membership).values("user_id", *_GRANTEE, email=F("user__email")),
        "group-rules.json": until_then(GroupRule).values("name", *_GRANTEE),
        "keys.json": until_then(ApiKey).values(*_KEY, *_GRANTEE),
        "holds.json": until_then(Hold).values("id", "scope", "reason", "placed_by", "created_at", "released_at"),
        "receipts.json": receipts.values_list("statement", flat=True),
    }
