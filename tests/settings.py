"""The product's settings, on a data folder of their own. TEST_DATABASE_URL and TEST_REDIS_URL name servers to use."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("MEMORY_ADMIN_") and name != "MEMORY_ADMIN_MODELS"]:
    del os.environ[_name]
for _name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[_name] = os.environ.get(f"TEST_{_name}", "")
_home = os.environ["MEMORY_ADMIN_HOME"] = tempfile.mkdtemp(prefix="memory-admin-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from memory_admin.settings import *  # noqa: E402, F403
from memory_admin.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}  # a real file, not memory
ALLOWED_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # so that each test client need not list every static file
