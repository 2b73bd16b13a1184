from typing import Any

from django.utils.translation import gettext_lazy as _

from articles.image_field import PictureField

WIDTH = 1200
HELP = _(
    "Shown in lists, on posters and with shared links. Lists trim it to about twice as wide as it is tall."
)


class CoverField(PictureField):
    def __init__(self, **kwargs: Any) -> None:
        kwargs.update(width=WIDTH, help_text=HELP)
        super().__init__(**kwargs)
