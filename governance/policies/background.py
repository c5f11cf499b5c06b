from governance.lifecycle.jobs import Work
from governance.policies import rescan

WORK = [Work(rescan.KIND, "Apply the policy to what is stored", rescan.rescan_some)]
