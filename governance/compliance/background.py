from django.db.models import OuterRef

from governance.audit import seal
from governance.compliance import exports
from governance.lifecycle.jobs import AGAIN, Again, Work, tenants_with
from governance.models import Job


def _seal(job: Job) -> Again | None:
    return AGAIN if seal.seal_some(job.tenant_id) else None


WORK = [
    Work("seal", "Seal audit events", _seal, due=lambda now: tenants_with(seal.unsealed(OuterRef("id")))),
    Work(exports.EXPORT, "Export the audit log", exports.run_export),
    Work(exports.VERIFY, "Verify the audit chain", exports.run_check),
]
