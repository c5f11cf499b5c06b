from governance.compliance import exports
from governance.lifecycle.worker import finish
from governance.models import AuditEvent
from tests.isolation.world import AUDITORS, Scoped


def seed(cast, marker, ids):
    job = finish(exports.request_export(cast.operator, exports.ExportRequest()))
    return {"export_id": job.id, "event_id": AuditEvent.objects.filter(tenant=cast.tenant).first().id}


_PLAIN = [
    "GET api:audit_feed",
    "GET api:get_public_key",
    "GET api:get_checkpoint",
    "GET api:download_audit_export",
    "POST api:start_audit_check",
    "GET audit-event",
    "POST audit-verify",
    "GET audit-exports",
    "GET audit-download",
    "GET audit-public-key",
    "GET audit-checkpoint",
    "GET audit-list",
]
CASES = dict.fromkeys(_PLAIN, Scoped(AUDITORS)) | {
    "POST api:start_audit_export": Scoped(AUDITORS, body=lambda ids: {"format": "csv"}),
    "POST audit-exports": Scoped(AUDITORS, body=lambda ids: {"format": "csv"}),
}
