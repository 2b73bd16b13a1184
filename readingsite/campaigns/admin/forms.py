"""A campaign and its plans, checked together."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property
from itertools import count
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms import ModelForm
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.admin import StackedInline
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextInputWidget

from articles.pictures.fields import CoverField
from coupons.models import contradictions
from readingsite.adminkit.forms import ask_first
from readingsite.campaigns import budget, checks
from readingsite.campaigns.admin import figures
from readingsite.campaigns.models import MOST_PLANS, Campaign, Plan
from readingsite.core.outcomes import Refused
from readingsite.core.text import tidy
from readingsite.rewards.admin.forms import ask_if_public_is_shut_out
from readingsite.rewards.admin.tasks import Task, TaskForm

SLUG_TAKEN = _("Another campaign has this address.")
STOP_INSTEAD = _(
    "It has made a reward, so it cannot be deleted. To stop it, untick “Delete” and set its “Only until”."
)
CLOSE_INSTEAD = _(
    "It has made its reward, so it cannot be deleted. "
    "Untick “Delete”. To stop it, open the reward from the calendar and close it."
)
MONEY_AND_DAYS = {"starts_on", "ends_on", "budget_fen"}


def free_slug(first_day: date, *, own_id: int | None = None) -> str:
    others = Campaign.objects.exclude(pk=own_id) if own_id else Campaign.objects.all()
    slugs = (first_day.isoformat() + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(slug for slug in slugs if not others.filter(slug=slug).exists())


class TypedTimeField(forms.TimeField):
    """A Chinese keyboard types a full-width colon."""

    def to_python(self, value: Any) -> Any:
        return super().to_python(tidy(value) if isinstance(value, str) else value)


class PlanForm(TaskForm):
    USUAL_TASK = Task.ANY
    EMPTY_MEANS_DEFAULT = ("min_share_fen", "min_spend_fen")
    DAILY_ONLY = ("at", "first_day", "last_day")

    class Meta:
        field_classes = {"at": TypedTimeField}
        widgets = {"shops": UnfoldAdminCheckboxSelectMultipleWidget}
        help_texts = {
            "stock": _("Of each reward that it makes."),
            "total_fen": _("Of each packet that it makes."),
            "first_day": _("Empty means every day."),
            "last_day": _("Set this to stop a plan that has begun."),
            "percent_off": _("In place of an amount: 15 takes 15% off the order."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fixed: list[str] = []
        if self.instance.has_begun:
            fixed = list(self.fields) if self.instance.is_once else ["kind", "repeat"]
        # A page opened before the reward was made still sends them. Refuse that, rather than drop it.
        self.too_late = [
            name
            for name in fixed
            if self.add_prefix(name) in self.data and self[name]._has_changed()  # type: ignore[attr-defined]
        ]
        for name in fixed:
            self.fields[name].disabled = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        values = self.cleaned_data
        if self.too_late:
            labels = ", ".join(str(self[name].label) for name in self.too_late)
            raise ValidationError(_("These can no longer be changed: %(fields)s.") % {"fields": labels})
        for name in self.EMPTY_MEANS_DEFAULT:
            if name in values and values[name] is None:
                values[name] = Plan._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if values.get("repeat") == Plan.Repeat.ONCE:  # They are hidden then.
            values |= dict.fromkeys(self.DAILY_ONLY)
        if values.get("kind") == Plan.Kind.PACKET and values.get("total_fen", 0) is None:
            self.add_error("total_fen", _("Say how much each packet holds."))
        if values.get("kind") == Plan.Kind.COUPON and self.has_changed():
            for name, reason in list(contradictions(values)):
                self.add_error(name, reason)
        self.instance.links = {name: list(values.get(name, ())) for name in ("articles", "shops")}
        return values


class PlanFormSet(StackedInline.formset):
    def is_valid(self) -> bool:
        rows_are_valid = super().is_valid()
        return self._fits_campaign and rows_are_valid

    @cached_property
    def _fits_campaign(self) -> bool:
        """The admin checks the campaign's form before this one, so what needs both is checked here.

        Django asks again while it saves, and on a second answer of no it would silently delete no plan.
        """
        form = self.instance.edited_in
        if begun := self._begun_and_dropped():
            for plan in begun:
                form.add_error(None, checks.about(plan, str(CLOSE_INSTEAD if plan.is_once else STOP_INSTEAD)))
            return False
        if super().is_valid():
            return form.is_valid() and form.check_with(self)
        # Said at the top too: a plan's field may be hidden, and its other errors have no place on the page.
        for row in self.forms:
            for name, reasons in row.errors.items():
                label = [str(row[name].label)] if name in row.fields else []
                where = " · ".join(filter(None, [row["title"].value(), *label]))
                form.add_error(None, _("%(field)s: %(value)s") % {"field": where, "value": " ".join(reasons)})
        return False

    def clean(self) -> None:
        if not self._begun_and_dropped():  # Django would list its rewards, out of sight.
            super().clean()

    def _begun_and_dropped(self) -> list[Plan]:
        dropped = [row.instance for row in self.forms if self.can_delete and row["DELETE"].data]
        return [plan for plan in dropped if plan.has_begun]

    def kept_rows(self) -> list[ModelForm]:
        return [row for row in self.forms if (row.instance.pk or row.has_changed()) and not self._drops(row)]

    def _drops(self, row: ModelForm) -> bool:
        return bool(row.cleaned_data.get("DELETE"))

    def unseen_plans(self) -> list[Plan]:
        """Those that a colleague added after this page was opened."""
        shown = [row.instance.pk for row in self.forms if row.instance.pk]
        return list(self.instance.plans.exclude(pk__in=shown)) if self.instance.pk else []


class CampaignForm(forms.ModelForm):
    class Meta:
        field_classes = {"cover": CoverField}
        help_texts = {
            "budget_fen": _("The most that its red packets may cost. Coupons take nothing from it."),
            "rules": _("Readers see them on the campaign's page."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.edited_in = self
        self.was_over = bool(self.instance.pk) and self.instance.is_over
        if slug := self.fields.get("slug"):
            slug.required = False  # A Chinese title suggests none.
            slug.help_text = _(
                "The end of the campaign's link. If you leave it empty, the first day is used."
            )
        if not self.instance.pk:
            self.initial.setdefault("starts_on", timezone.localdate() + timedelta(days=1))
            self.initial.setdefault("ends_on", timezone.localdate() + timedelta(days=7))

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"]
        if Campaign.objects.filter(slug__iexact=slug).exclude(pk=self.instance.pk).exists():
            raise ValidationError(SLUG_TAKEN)
        return slug

    def clean_starts_on(self) -> date:
        day = self.cleaned_data["starts_on"]
        if self.instance.status != Campaign.Status.DRAFT and day < timezone.localdate():
            raise ValidationError(_("That day has already passed."))
        return day

    def clean(self) -> dict[str, Any]:
        super().clean()
        days = {name: self.cleaned_data.get(name, getattr(self.instance, name)) for name in MONEY_AND_DAYS}
        if not self.was_over and not self.errors:
            checks.check_days(Campaign(**days))
        if self.cleaned_data.get("slug") == "" and days["starts_on"]:
            self.cleaned_data["slug"] = free_slug(days["starts_on"], own_id=self.instance.pk)
        return self.cleaned_data

    def check_with(self, formset: PlanFormSet) -> bool:
        """Adds errors where they belong, and says whether there were none. The campaign is locked."""
        if self.was_over:
            return True
        rows, unseen = formset.kept_rows(), formset.unseen_plans()
        plans = [row.instance for row in rows] + unseen
        for row, plan in zip([*rows, *[None] * len(unseen)], plans, strict=True):
            plan.campaign = self.instance
            try:
                checks.check_plan(plan)
            except ValidationError as error:
                self.add_error(None, checks.about(plan, " ".join(error.messages)))
                for name, reasons in error.message_dict.items():
                    if row:
                        row.add_error(name if name in row.fields else None, reasons)
        if len(plans) > MOST_PLANS:
            self.add_error(None, _("A campaign has at most 20 plans."))
        is_changed = formset.has_changed() or MONEY_AND_DAYS & set(self.changed_data)
        if not self.errors and is_changed and self.instance.status != Campaign.Status.DRAFT:
            self._check_change(plans)
        ask_if_public_is_shut_out(self, rows)
        return not self.errors

    def _check_change(self, plans: list[Plan]) -> None:
        if not plans:
            self.add_error(None, _("A campaign needs at least one plan."))
            return
        try:
            fen = budget.check(self.instance, plans)
        except Refused as refusal:
            self.add_error("budget_fen", str(refusal))
            return
        lines: Iterator[str] = figures.changing(self.instance, plans, fen)
        # Named by its figures, so that it is asked again if they change.
        name = f"change-{fen}-{self.instance.budget_fen}"
        ask_first(self, name, " ".join(lines), _("Change the days still to come"))


class CopyForm(BaseDialogForm):
    slug = forms.SlugField(label=_("The copy's address"), max_length=80, widget=UnfoldAdminTextInputWidget)
    starts_on = forms.DateField(
        label=_("The copy's first day"), widget=UnfoldAdminTextInputWidget(attrs={"type": "date"})
    )

    subject: Campaign

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        day = max(self.subject.ends_on, timezone.localdate()) + timedelta(days=1)
        self.initial |= {"slug": f"{self.subject.slug[:69]}-{day}", "starts_on": day.isoformat()}

    def clean_slug(self) -> str:
        if Campaign.objects.filter(slug__iexact=self.cleaned_data["slug"]).exists():
            raise ValidationError(SLUG_TAKEN)
        return self.cleaned_data["slug"]
