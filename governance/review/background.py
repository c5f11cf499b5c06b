from governance.lifecycle.jobs import Work
from governance.review import bulk, floods, incidents, suppression

WORK = [
    Work(bulk.KIND, "Decide cases in bulk", bulk.run_batch),
    Work("group_floods", "Group near-identical held writes", floods.group_floods, due=floods.tenants_with_new_holds),
    *suppression.WORK,
    *incidents.WORK,
]
