from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from readingsite.core.commands import ask_to_go_on
from readingsite.core.models import Restore
from readingsite.core.money import price
from readingsite.ops.backups import restoring, resuming, saving
from readingsite.wallet.ledger import total_fen
from readingsite.wallet.models import BY_PROVIDER, Method, Withdrawal
from readingsite.wallet.payouts import matching, providers, recovering, statements, status

STILL_PAUSED = "The site is still paused."


class Command(BaseCommand):
    help = "Ends the pause after `restore`, having compared with the payment providers."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--yes", action="store_true", help="Do not ask.")
        parser.add_argument(
            "--without-statements",
            action="store_true",
            help="Stop waiting for a provider that cannot give its statement. Finance must then read it.",
        )

    def handle(self, *, yes: bool, without_statements: bool, **options: Any) -> None:
        with saving.explained("Nothing was resumed."):
            if not saving.is_migrated():
                raise CommandError("The database is not up to date. Run `restore` or `migrate` first.")
            for restore in Restore.objects.filter(restored_at=None):  # Its dump was loaded by hand.
                restoring.empty_redis()
                resuming.begin_pause(restore, None, [])
            self.compare(without_statements)
            if not Restore.unresumed().exists():
                self.stdout.write("The site is not paused by a restore.")
                return
        with saving.explained(STILL_PAUSED):
            self.stdout.write("\n".join(resuming.describe()))
            if not yes:
                ask_to_go_on(self.stdout)
            resuming.end_pause()
        self.stdout.write("Resumed.")
        with saving.explained("The site has resumed all the same."):
            call_command("audit_rewards", stdout=self.stdout, stderr=self.stderr)

    def compare(self, without_statements: bool) -> None:
        paid = Withdrawal.objects.filter(BY_PROVIDER, state=Withdrawal.State.PAID)
        for restore in Restore.objects.filter(unread_statements__isnull=False):
            for method in list(restore.unread_statements):
                count, fen = paid.count(), total_fen(paid)
                try:
                    if not restore.resumed_at:
                        recovering.ask_about_open(restore, method)
                    recovering.read(restore, method)
                except providers.NoStatement as fault:
                    if not without_statements:
                        raise CommandError(
                            f"{fault} Mend that and run this again, or pass --without-statements."
                        ) from None
                    self.stderr.write(f"{fault} Going on without its statement.")
                    recovering.note_read(restore, method, None)
                self.stdout.write(
                    f"Payments found at {Method(method).label}, and booked: "
                    f"{paid.count() - count:,}, for {price(total_fen(paid) - fen)}."
                )
                if method in (restore.unread_statements or {}):
                    self.stdout.write("Its latest statement is not out yet. `work` will read it.")
        if providers.turned_on() and Restore.unresumed().exists():
            days = statements.compare_days(again=True)
            matching.judge_unexplained()
            self.stdout.write(
                f"Days compared with the providers' statements: {days}. {status.statements_in_words()}"
            )
