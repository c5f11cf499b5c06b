"""Django settings, one module for each concern."""

from memory_admin.settings.accounts import *  # noqa: F403
from memory_admin.settings.app import *  # noqa: F403
from memory_admin.settings.database import *  # noqa: F403
from memory_admin.settings.logs import *  # noqa: F403
from memory_admin.settings.notifications import *  # noqa: F403
from memory_admin.settings.security import *  # noqa: F403
