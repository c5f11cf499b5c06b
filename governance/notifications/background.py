from governance.lifecycle.jobs import Work
from governance.notifications import sending

WORK = [Work("notify", "Send notifications", sending.notify, due=sending.tenants_with_news, every=5, calls_out=True)]
