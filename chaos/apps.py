import os

from django.apps import AppConfig

from chaos import guards


class ChaosConfig(AppConfig):
    name = "chaos"

    def ready(self) -> None:
        from chaos import pace  # It imports models.

        pace.quicken()
        for guard in os.environ["CHAOS_WITHOUT"].split():
            guards.REMOVERS[guard]()
