import os

from django.apps import AppConfig

from benchmarks.chaos import guards


class ChaosConfig(AppConfig):
    name = "benchmarks.chaos"

    def ready(self) -> None:
        from benchmarks.chaos import pace  # It imports models.

        pace.quicken()
        if guard := os.environ["CHAOS_WITHOUT"]:
            guards.REMOVERS[guard]()
