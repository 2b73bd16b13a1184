from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

from readingsite.core.commands import ask_to_go_on
from readingsite.ops.backups import archive
from readingsite.ops.backups.restoring import UNCHANGED, Restoration
from readingsite.ops.backups.saving import explained


class Command(BaseCommand):
    help = "Replaces the site's data with a backup's, and leaves money and codes paused until `resume`."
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
                dump = opened.enter_context(restoration.checked_dump())
                self.stdout.write("\n".join(restoration.describe()))
                if options["dry_run"]:
                    return
                if not options["yes"]:
                    ask_to_go_on(self.stdout)
                if not options["ignore_connections"]:
                    restoration.require_stopped()
            restoration.carry_out(dump, say=self.stdout.write, warn=self.stderr.write)
        self.stdout.write("Restored, and paused. Start the site, look it over, and then run `resume`.")
        with explained("The backup is restored all the same."):
            call_command("audit_rewards", stdout=self.stdout, stderr=self.stderr)
