import gc
import logging
import os
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces

from readingsite.core import monitoring
from readingsite.core.slow_work import WAITING_THREADS
from readingsite.crowd.load import SeatsUnderLoad
from readingsite.crowd.seats import Seats
from readingsite.management.serving import between, free_address, keep_to_one_core

DATABASE_TIMEOUT_SECONDS = 30
CONNECTIONS_PER_WORKER = 4096
STOP_SECONDS = 5
THREADS_KEPT_FOR_BEATS = 8


def load_application() -> Any:
    """Runs in each worker. Commands may wait on SQL for as long as it takes; a web thread may not."""
    database: Any = settings.DATABASES["default"]
    if database["ENGINE"].endswith("mysql") and "DATABASE_TIMEOUT" not in os.environ:
        for name in ("read_timeout", "write_timeout"):
            database["OPTIONS"].setdefault(name, DATABASE_TIMEOUT_SECONDS)
    return import_string(settings.WSGI_APPLICATION)


def _load_seated(threads: int, any_core: bool) -> Seats:
    seats: Seats
    site = load_application()
    if hasattr(site, "without_sql"):  # Unless the settings name another application than crowd/router.py.
        seats = SeatsUnderLoad(site.with_sql, threads, site.without_sql)
    else:
        seats = Seats(site, threads)
    gc.freeze()  # Or the collector would look through all of Django again and again.
    gc.set_threshold(20_000)  # Nearly all that a request makes is freed without it.
    if not any_core:
        keep_to_one_core()
    return seats


class Command(BaseCommand):
    help = "Runs the production server, static files included."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on (127.0.0.1).")
        parser.add_argument("--port", type=between(1, 65_535), default=8000, help="The port (8000).")
        parser.add_argument(
            "--workers",
            type=between(1, 256),
            default=min(os.cpu_count() or 1, 8),
            help="Processes (one a core, up to 8).",
        )
        parser.add_argument(
            "--threads",
            type=between(1, 64),
            default=8,
            help="Requests that each process runs at once, and so its most SQL connections (8).",
        )
        parser.add_argument("--any-core", action="store_true", help="Do not keep each process on one core.")

    def handle(self, *, host: str, port: int, workers: int, threads: int, **options: Any) -> None:
        server = Granian(
            "readingsite.wsgi:application",
            address=free_address(host, port),
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            websockets=False,
            workers=workers,
            blocking_threads=threads + WAITING_THREADS + THREADS_KEPT_FOR_BEATS,
            backlog=CONNECTIONS_PER_WORKER,
            backpressure=CONNECTIONS_PER_WORKER,
            respawn_failed_workers=True,
            workers_kill_timeout=STOP_SECONDS,
            log_enabled=options["verbosity"] > 0,
        )
        # granian warns of more threads than cores, but these spend their time waiting on SQL and Redis.
        logging.getLogger("_granian").addFilter(lambda record: "Python threads" not in record.getMessage())
        connections.close_all()  # Workers are forked. redis-py notices a fork by itself; Django does not.
        loader = partial(_load_seated, threads, options.get("any_core", False))
        with monitoring.shared_by_workers():
            server.serve(target_loader=loader, wrap_loader=False)
