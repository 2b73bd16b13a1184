import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from readingsite.backups import archive
from readingsite.backups.restoring import UNCHANGED, Restoration
from readingsite.backups.saving import explained


class Command(BaseCommand):
    help = "Replaces the site's data with a backup's, and leaves rewards and payouts paused."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="A file that `backup` made.")
        for flag, meaning in {
            "--dry-run": "Check the file, and say what would be done.",
            "--yes": "Do not ask.",
            "--keep-secret-key": "Keep this site's SECRET_KEY, though the backup has another.",
            "--ignore-connections": "Go on although others, such as a proxy, are connected to the database.",
        }.items():
            parser.add_argument(flag, action="store_true", help=meaning)

    def handle(self, *, path: Path, **options: Any) -> None:
        with ExitStack() as opened:
            with explained(UNCHANGED):
                file, manifest = opened.enter_context(archive.reading(path))
                restoration = Restoration(file, manifest, keep_secret_key=options["keep_secret_key"])
                self.stdout.write("\n".join(restoration.describe()))
                if options["dry_run"]:
                    return
                if not options["yes"]:
                    self.ask()
                if not options["ignore_connections"]:
                    restoration.require_stopped()
            restoration.carry_out(say=self.stdout.write, warn=self.stderr.write)
        self.stdout.write(
            "Restored. Rewards and payouts are paused, and whatever was paid since the backup can be paid "
            "again.\nBefore you resume, run `compare_payouts --all`, and read the providers' and the bank's "
            "statements (docs/backups.md)."
        )
        with explained("The backup is restored all the same."):
            call_command("audit_rewards", stdout=self.stdout, stderr=self.stderr)

    def ask(self) -> None:
        if not sys.stdin.isatty():
            raise CommandError("There is no terminal to ask on. Pass --yes to go on.")
        self.stdout.write("Type yes to go on: ", ending="")
        self.stdout.flush()
        if sys.stdin.readline().strip().lower() != "yes":
            raise CommandError("Cancelled.")
