"""Logs are JSON lines on standard error. At `info`, each request has one."""

import os

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "governance.operations.logs.JsonFormatter"}},
    "filters": {"exceptions": {"()": "django.utils.log.CallbackFilter", "callback": lambda record: record.exc_info}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["exceptions"]},  # its other lines only repeat a status
        "governance": {"level": os.environ.get("MEMORY_ADMIN_LOG_LEVEL", "warning").upper()},
    },
}
