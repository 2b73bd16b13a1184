from django.apps import AppConfig
from django.db.models.signals import post_save
from django.utils.translation import gettext_lazy as _


class EventsConfig(AppConfig):
    name = "readingsite.events"
    verbose_name = _("Events")

    def ready(self) -> None:
        from readingsite.events import deeds  # It imports models.

        post_save.connect(deeds.record, sender="accounts.Action")
