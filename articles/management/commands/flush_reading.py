import sys
import time
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from articles.reading import store
from articles.reading.flush import IDLE_SECONDS, flush
from readingsite.core.commands import WorkerCommand, whole_number


class Command(WorkerCommand):
    help = "Saves reading time from Redis to SQL. Safe to kill, and to run twice at once."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--idle",
            type=whole_number,
            default=IDLE_SECONDS,
            metavar="SECONDS",
            help="The silence that ends a reading (default: %(default)s).",
        )
        parser.add_argument("--all", action="store_true", help="Save and end every reading now.")
        parser.add_argument("--dry-run", action="store_true", help="Count what would be saved.")

    def step(self, **options: Any) -> str:
        started = time.monotonic()
        watched = sys.stderr.isatty() and options["verbosity"] > 0 and not options["loop"]
        total = store.count_entries() if watched else None
        with tqdm(total=total, disable=not watched, unit=" readings", leave=False) as bar:
            done = flush(
                idle_seconds=options["idle"],
                everything=options["all"],
                dry_run=options["dry_run"],
                progress=bar.update,
            )
        for reason in done.reasons:
            self.stderr.write(f"Set aside reading {reason}.")
        return (
            f"{'Would save' if options['dry_run'] else 'Saved'} {done.readings} readings, "
            f"{done.seconds} seconds; {done.ended} ended, {done.set_aside} set aside "
            f"({time.monotonic() - started:.1f} s)."
        )
