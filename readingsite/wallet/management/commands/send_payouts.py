from typing import Any

from readingsite.core.commands import WorkerCommand
from readingsite.wallet.payouts import sending


class Command(WorkerCommand):
    help = "Sends approved withdrawals to their provider, and asks about those that have no result yet."
    pause_seconds = 2

    def step(self, **options: Any) -> str:
        return f"Payouts sent or asked about: {sending.send_due(stopped=self.stop.is_set)}."
