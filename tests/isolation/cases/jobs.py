from governance.models import Job, JobState
from tests.isolation.world import ROLES, Scoped


def seed(cast, marker, ids):
    job = Job.objects.create(
        tenant=cast.tenant, kind="retain", requested_by="system", state=JobState.FAILED, error=marker
    )
    return {"job_id": job.id}


CASES = {"GET api:get_job": Scoped(ROLES)}
