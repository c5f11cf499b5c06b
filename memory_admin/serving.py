"""The three long-running processes, alone or together."""

import os
import pkgutil
import socket
import sys
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

import click

from governance.errors import Invalid, Unavailable
from memory_admin.startup import open_database, warm_up
from memory_admin.supervisor import become_supervisor, stop_with_supervisor

_MOST_THREADS = 128  # started as needed; more than lifecycle.turns lets long requests take
_MOST_CONNECTIONS = 1024


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))(command)
    return click.option("--host", default="127.0.0.1", show_default=True)(command)


def check_port(host: str, port: int) -> None:
    """The web server shares a port that is in use rather than failing, so find out first."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host}:{port}: {os.strerror(abs(error.errno or 0))}.") from None


def serve(host: str, port: int, *, offer_setup: bool = False) -> None:
    check_port(host, port)
    click.echo("Loading the local models. The first start downloads about 400 MB.", err=True)
    warm_up()
    _announce(host, port, offer_setup)
    become_supervisor([["web", "--host", host, "--port", str(port)], ["worker"], ["scheduler"]])


def _announce(host: str, port: int, offer_setup: bool) -> None:
    from governance.access.first_run import first_run_link

    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    url = os.environ.setdefault("MEMORY_ADMIN_PUBLIC_URL", f"http://{shown}:{port}").rstrip("/")
    click.echo(f"Console:   {url}")
    if offer_setup and (link := first_run_link(url)):
        click.echo(f"First admin: {link}")


def run_web(host: str, port: int, processes: int) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    supervised = stop_with_supervisor()
    check_port(host, port)
    if processes > 1:
        if not os.environ.get("REDIS_URL"):
            raise Invalid("Several processes need REDIS_URL, or each would count rates and failed sign-ins alone.")
        counters = tempfile.TemporaryDirectory(prefix="memory-admin-metrics-")  # removed when this function ends
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = counters.name
    open_database()
    from governance.storage.servers import close_pool

    if not supervised:
        _announce(host, port, offer_setup=True)
    close_pool()  # the web processes open their own
    Granian(
        "memory_admin.wsgi:application",
        address=socket.getaddrinfo(host, port)[0][4][0],  # type: ignore[arg-type]
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=processes,
        blocking_threads=_MOST_THREADS,
        backpressure=_MOST_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    ).serve(target_loader=pkgutil.resolve_name)  # Granian's own would import from the current folder first


def run_worker(threads: int) -> None:
    stop_with_supervisor()
    open_database()
    from celery.exceptions import SecurityWarning

    from memory_admin.celery import app

    if hasattr(os, "nice"):
        os.nice(10)  # background work yields the cores to requests
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickled tasks; ours carry no data at all
    sys.__stdout__ = None  # type: ignore[misc]  # where Celery announces its "warm shutdown"
    app.conf.worker_concurrency = threads
    app.Worker(quiet=True, without_heartbeat=True, without_gossip=True).start()


def run_scheduler() -> None:
    stop_with_supervisor()
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)  # or Celery loads Django, which a tick does not need
    from celery.beat import Service

    from memory_admin.celery import app

    Service(app, scheduler_cls=app.conf.beat_scheduler).start()
