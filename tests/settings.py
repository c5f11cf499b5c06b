"""The product's settings, on a data folder of their own. TEST_DATABASE_URL and TEST_REDIS_URL name servers to use."""

import atexit
import os
import shutil
import tempfile

from tests.services import redis_for, unused_database_url

for _name in [name for name in os.environ if name.startswith("MEMORY_ADMIN_") and name != "MEMORY_ADMIN_MODELS"]:
    del os.environ[_name]
os.environ["DATABASE_URL"] = os.environ.get("ORACLE_TEST_DSN") or unused_database_url()
os.environ["REDIS_URL"] = redis_for("this process")
_home = os.environ["MEMORY_ADMIN_HOME"] = tempfile.mkdtemp(prefix="memory-admin-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from memory_admin.settings import *  # noqa: E402, F403
from memory_admin.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

_database = DATABASES["default"]
if os.environ.get("ORACLE_TEST_DSN"):
    # A user that Django made would lack the privileges for graphs and text indexes.
    _login = {name: _database[name] for name in ("USER", "PASSWORD")}
    _database["TEST"] = {"CREATE_DB": False, "CREATE_USER": False, **_login}
else:
    _database["TEST"] = {"NAME": _database["NAME"]}  # for SQLite a real file, not memory
ALLOWED_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # so that each test client need not list every static file
