"""What agents import. Nothing here loads Django or Celery."""

from memory_admin.client.asynchronous import AsyncClient, AsyncDriver
from memory_admin.client.driver import Driver
from memory_admin.client.errors import MemoryAdminError, Refused, Unavailable
from memory_admin.client.middleware import Middleware
from memory_admin.client.rest import Client
from memory_admin.client.shapes import is_held

__all__ = [
    "AsyncClient",
    "AsyncDriver",
    "Client",
    "Driver",
    "MemoryAdminError",
    "Middleware",
    "Refused",
    "Unavailable",
    "is_held",
]
