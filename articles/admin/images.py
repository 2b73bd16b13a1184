"""Images, on their article's page in the admin."""

import re

from django import forms
from django.contrib import admin
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from articles.models import Image
from articles.pictures.fields import PictureField
from readingsite.core.outcomes import Text


class ImageForm(forms.ModelForm):
    class Meta:
        field_classes = {"file": PictureField}


class ImageFormSet(TabularInline.formset):
    def clean(self) -> None:
        super().clean()
        for form in self.initial_forms:
            file = form.initial.get("file")
            if file and form.cleaned_data.get("DELETE") and file.name in self.instance.body:
                message = _("The body still shows %(address)s. Take it out of the body, or keep the image.")
                raise forms.ValidationError(message % {"address": file.url})


class ImageInline(TabularInline):
    model = Image
    form = ImageForm
    formset = ImageFormSet
    fields = ["file", "description", "markdown"]
    readonly_fields = ["markdown"]
    extra = 1

    @admin.display(description=_("Paste this into the body"))
    def markdown(self, image: Image) -> Text:
        if not image.pk or not image.file._committed:
            return _("Save to get the text to paste.")
        if not image.file.storage.exists(str(image.file.name)):
            return _("This image's file is missing, so readers cannot see it. Choose the file again.")
        description = re.sub(r"([\\\[\]`<])", r"\\\1", image.description)
        return format_html('<code class="rs-code">![{}]({})</code>', description, image.file.url)
