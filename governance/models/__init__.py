"""Tables and their invariants. Workflows live in the packages below this one."""

from governance.models.audit import *  # noqa: F403
from governance.models.erasure import *  # noqa: F403
from governance.models.evaluation import *  # noqa: F403
from governance.models.incidents import *  # noqa: F403
from governance.models.jobs import *  # noqa: F403
from governance.models.knowledge import *  # noqa: F403
from governance.models.memories import *  # noqa: F403
from governance.models.profiles import *  # noqa: F403
from governance.models.recalls import *  # noqa: F403
from governance.models.reviews import *  # noqa: F403
from governance.models.tenancy import *  # noqa: F403
from governance.models.transcripts import *  # noqa: F403
from governance.models.transfer import *  # noqa: F403
