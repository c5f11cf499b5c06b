"""The Celery app: on Redis when REDIS_URL is set, else on a folder."""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader

from memory_admin.home import folder

# Celery prefers these to its own configuration, and they would be meant for another program.
for _name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[_name]


class _Loader(AppLoader):
    def import_from_cwd(self, module: str, *arguments: Any, **options: Any) -> ModuleType:
        return import_module(module)


# Celery would import from the current folder first, both in its loader and through its support for Django.
_path = list(sys.path)
app = Celery("memory_admin", include=["governance.tasks"], loader=f"{__name__}:_Loader")
sys.path[:] = _path
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_pool="threads",
    worker_concurrency=4,
    worker_prefetch_multiplier=16,
    broker_connection_max_retries=None,
    beat_scheduler="celery.beat:Scheduler",  # keeps no file: a tick has no state
    beat_schedule={"tick": {"task": "governance.work", "schedule": 1.0, "options": {"expires": 5}}},
)
if redis_url := os.environ.get("REDIS_URL"):
    app.conf.broker_url = redis_url
    # A request that asks for work rings the broker, and must not wait long for one that is down.
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "max_retries": 0,
        "global_keyprefix": "memory-admin:",  # a worker discards any other program's tasks that it finds in its queue
    }
    if redis_url.startswith("rediss://"):
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required"}  # Kombu's default accepts any certificate
else:
    _folder = str(folder("broker"))
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="memory_admin.broker:Transport",
        broker_transport_options={
            "data_folder_in": _folder,
            "data_folder_out": _folder,
            "control_folder": _folder,
            "polling_interval": 0.1,
        },
    )
