from typing import Any

from django.core.management.base import CommandError

from readingsite.campaigns.minting import mint_due
from readingsite.core.commands import WorkerCommand


class Command(WorkerCommand):
    help = "Makes today's rewards for the running campaigns. A day that has gone by is not made up."

    def step(self, **options: Any) -> str:
        done = mint_due()
        summary = f"Made {done.made} campaign rewards."
        if done.failures:
            raise CommandError("\n".join([f"{summary} These could not be made:", *done.failures]))
        return summary
