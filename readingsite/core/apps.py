from importlib import import_module

from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "readingsite.core"

    def ready(self) -> None:
        import_module("readingsite.core.checks")
