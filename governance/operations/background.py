from governance.lifecycle.jobs import Work
from governance.operations.repair import repair_some, tenants_to_repair

WORK = [
    Work(
        "repair_index",
        "Check and repair the search index",
        repair_some,
        tenants_to_repair,
        calls_out=True,
        patrols=True,
    )
]
