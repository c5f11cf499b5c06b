"""Events in the Open Cybersecurity Schema Framework."""

from datetime import datetime
from typing import Any

from governance.audit.signatures import Statement

VERSION = "1.8.0"

_FINDING, _AUTHENTICATION, _ENTITY_MANAGEMENT, _API_ACTIVITY = 2004, 3002, 3004, 6003
_INFORMATIONAL, _LOW, _MEDIUM = 1, 2, 3
_SUCCESS, _FAILURE = 1, 2
_NEW, _IN_PROGRESS, _RESOLVED = 1, 2, 4
_PRODUCT = {"name": "Memory Admin", "vendor_name": "Memory Admin"}

_READS = {"viewed", "answered", "exported", "downloaded", "verified", "previewed"}
_ENTITY_ACTIVITIES = {
    1: ("created", "written", "added", "given", "placed", "opened", "invited"),
    4: ("erased", "deleted", "removed"),
    8: ("approved",),
    9: ("revoked", "rejected", "forgotten"),
    12: ("suppressed", "suspended", "quarantined"),
    13: ("restored", "resumed", "revived"),
}
_ENTITY_ACTIVITY = {verb: activity for activity, verbs in _ENTITY_ACTIVITIES.items() for verb in verbs}
_UPDATE, _READ, _OTHER = 3, 2, 99


def to_ocsf(event: Statement) -> dict[str, Any]:
    class_uid, activity, fields = _classified(event)
    metadata = {
        "version": VERSION,
        "product": _PRODUCT,
        "uid": event["id"],
        "tenant_uid": event["tenant"],
        "sequence": event["seq"],
        "event_code": event["action"],
    }
    if event["request_id"]:
        metadata["correlation_uid"] = event["request_id"]
    return {
        "category_uid": class_uid // 1000,
        "class_uid": class_uid,
        "activity_id": activity,
        "type_uid": class_uid * 100 + activity,
        "severity_id": _INFORMATIONAL,
        "status_id": _SUCCESS,
        "time": int(datetime.fromisoformat(event["at"]).timestamp() * 1000),
        "message": event["action"],
        "metadata": metadata,
        "unmapped": {name: event[name] for name in ("actor", "target", "reason", "data", "hash")},
    } | fields


def _classified(event: Statement) -> tuple[int, int, dict[str, Any]]:
    noun, _, verb = event["action"].partition(".")
    if noun == "session" and verb.startswith(("signed_", "sign_in")):
        outcome = {"status_id": _FAILURE, "severity_id": _LOW} if verb.endswith("failed") else {}
        fields = {"user": {"uid": event["actor"]}, "service": {"name": _PRODUCT["name"]}} | outcome
        return _AUTHENTICATION, 2 if verb == "signed_out" else 1, fields
    if noun == "case" and verb not in _READS:
        activity, status = {"opened": (1, _NEW), "decided": (3, _RESOLVED), "closed": (3, _RESOLVED)}.get(
            verb, (2, _IN_PROGRESS)
        )
        severity = _MEDIUM if event["reason"] == "poison" else _LOW
        finding = {"uid": event["target"], "title": "Review case"}
        return _FINDING, activity, {"finding_info": finding, "status_id": status, "severity_id": severity}
    if verb in _READS or verb == "refused":
        call = {
            "actor": {"user": {"uid": event["actor"]}},
            "api": {"operation": event["target"] if verb == "refused" else event["action"]},
            "src_endpoint": {"name": event["actor"]},
        }
        if verb == "refused":
            return (
                _API_ACTIVITY,
                _OTHER,
                call | {"activity_name": "Refused", "status_id": _FAILURE, "severity_id": _LOW},
            )
        return _API_ACTIVITY, _READ, call
    return _ENTITY_MANAGEMENT, _ENTITY_ACTIVITY.get(verb, _UPDATE), {"entity": {"uid": event["target"], "name": noun}}
