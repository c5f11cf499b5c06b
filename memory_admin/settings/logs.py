"""Logs are JSON lines on standard error. At `info`, each request has one."""

import os

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "governance.operations.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # a refusal is an answer, not a fault
        "governance": {"level": os.environ.get("MEMORY_ADMIN_LOG_LEVEL", "warning").upper()},
    },
}
