from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ArticlesConfig(AppConfig):
    name = "articles"
    verbose_name = _("Reading")

    def ready(self) -> None:
        from articles import image_files, search  # noqa: F401 (They listen for saves.)
