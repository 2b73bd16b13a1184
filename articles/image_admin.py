"""Images, on their article's page in the admin."""

import re
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from articles.images import for_the_web
from articles.models import Image
from readingsite.core.limits import validate_upload


class ImageForm(forms.ModelForm):
    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if "file" not in self.changed_data:
            return file
        validate_upload(file)
        try:
            return for_the_web(file)
        except OSError:
            raise forms.ValidationError(_("This image is damaged or incomplete.")) from None


class ImageInline(TabularInline):
    model = Image
    form = ImageForm
    fields = ["file", "description", "markdown"]
    readonly_fields = ["markdown"]
    extra = 1

    @admin.display(description=_("Paste this into the body"))
    def markdown(self, image: Image) -> Any:
        if not image.pk:
            return _("Save to get the text to paste.")
        description = re.sub(r"([\\\[\]`<])", r"\\\1", image.description)
        return format_html('<code class="rs-code">![{}]({})</code>', description, image.file.url)


@receiver(post_delete, sender=Image)
def remove_file(instance: Image, **kwargs: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))
