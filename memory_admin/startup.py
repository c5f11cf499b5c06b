"""Getting a process ready."""

import os

from filelock import FileLock

from governance.errors import Unavailable
from memory_admin.home import home


def configure() -> None:
    import django

    # Never another project's, whose database would then be migrated.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_admin.settings"
    django.setup()


def open_database() -> None:
    """Set Django up, and bring the database, empty or not, to this version."""
    configure()
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from governance.audit.keys import check_keys
    from governance.operations import checks
    from governance.storage.servers import migration_lock

    checks.database()
    with FileLock(home() / "migrate.lock"), migration_lock():
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        if any(key[0] == "governance" and key not in executor.loader.graph.nodes for key in applied):
            raise Unavailable("This database was last used by a later version of Memory Admin. Upgrade first.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        check_keys()


def warm_up() -> None:
    """Load the models that a write needs, downloading them the first time."""
    from governance.formation import screen
    from governance.inference.embedder import default_encoder

    default_encoder().encode("ready")
    screen.warm_up()
