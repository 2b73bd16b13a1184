from typing import Any

from readingsite.core.commands import WorkerCommand
from readingsite.reports.updating import update_reports


class Command(WorkerCommand):
    help = "Brings the summaries that reports read up to date. A small site does not need it."
    pause_seconds = 60

    def step(self, **options: Any) -> str:
        days, rewards = update_reports()
        return f"Summarised {days} days and {rewards} rewards."
