import gc
import signal
import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser, OutputWrapper

from readingsite.core.db import SQL_FAILURES, refresh_connection
from readingsite.core.redis import RedisDown


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 999,999,999")
    return int(text)


class Stop:
    """Like threading.Event, whose set() deadlocks in a signal handler that has interrupted its wait()."""

    asked = False

    def set(self) -> None:
        self.asked = True

    def is_set(self) -> bool:
        return self.asked

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self.asked and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
        return self.asked


def stop_signal() -> Stop:
    """Set by SIGTERM and Ctrl-C, in place of interrupting."""
    stop = Stop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop


class WorkerCommand(BaseCommand):
    """One step for cron, or with --loop the same step until it is told to stop."""

    pause_seconds = 10
    stop = Stop()  # A long step looks at this, so as to end early.
    requires_system_checks = []  # They import every view, which a job run each minute does not need.

    def step(self, **options: Any) -> str:
        """Does the work once and returns its summary line."""
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--loop", action="store_true", help=f"Repeat every {self.pause_seconds} s.")

    def handle(self, **options: Any) -> None:
        gc.freeze()  # Or every big batch has the collector look through all of Django again.
        if not options["loop"]:
            return self.run_once(options)
        self.repeat(partial(self.run_once, options), until=stop_signal())

    def repeat(self, run: Callable[[], None], *, until: Stop) -> None:
        self.stop = until
        while not until.is_set():
            refresh_connection()
            try:
                run()
            except CommandError as error:
                self.stderr.write(str(error))
            until.wait(self.pause_seconds)

    def run_once(self, options: dict[str, Any]) -> None:
        try:
            summary = self.step(**options)
        except RedisDown as down:
            raise CommandError(f"Redis failed; the next run carries on: {down.cause}") from down
        except SQL_FAILURES as error:
            raise CommandError(f"The database failed; the next run carries on: {error}") from error
        if options["verbosity"]:
            self.stdout.write(summary)
            self.stdout.flush()


def ask_to_go_on(stdout: OutputWrapper) -> None:
    """Returns only if the operator types yes."""
    if not sys.stdin.isatty():
        raise CommandError("There is no terminal to ask on. Pass --yes to go on.")
    stdout.write("Type yes to go on: ", ending="")
    stdout.flush()
    if sys.stdin.readline().strip().lower() != "yes":
        raise CommandError("Cancelled.")
