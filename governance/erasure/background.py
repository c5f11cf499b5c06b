from governance.erasure import receipts, retention, running, tenants
from governance.lifecycle.jobs import Work

WORK = [
    Work(running.KIND, "Erase", running.run_erasure),
    Work(tenants.KIND, "Delete the tenant", tenants.erase_tenant),
    Work(
        "scrub", "Scrub erased text from the database's files", receipts.scrub_and_sign, due=receipts.tenants_to_scrub
    ),
    Work("retention", "Apply retention", retention.apply_retention, due=retention.tenants_due, every=60),
]
