from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from readingsite.pool.models import Reward


def _near_enough(moment: datetime) -> None:
    if not 1971 <= moment.year <= 9000:
        raise ValidationError(_("Give a time between the years 1971 and 9000."))


class RewardForm(forms.ModelForm):
    EMPTY_MEANS_ZERO: tuple[str, ...] = ("min_read_seconds",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if name in self.EMPTY_MEANS_ZERO:
                field.required = False
            if isinstance(field, forms.SplitDateTimeField):
                field.validators.append(_near_enough)

    @property
    def is_draft(self) -> bool:
        return self.instance.status == Reward.Status.DRAFT

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name in self.cleaned_data.keys() & self.EMPTY_MEANS_ZERO:
            self.cleaned_data[name] = self.cleaned_data[name] or 0
        return self.cleaned_data
