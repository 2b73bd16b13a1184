import secrets
from datetime import date, datetime, time, timedelta
from pathlib import PurePath

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from readingsite.core.money import FenField
from readingsite.pool.models import Reward

DAY = timedelta(days=1)


def moment(day: date, at: time = time.min) -> datetime:
    return timezone.make_aware(datetime.combine(day, at))


def days_from(first: date, last: date) -> list[date]:
    return [first + DAY * n for n in range((last - first).days + 1)]


def cover_path(campaign: "Campaign", name: str) -> str:
    return f"images/{secrets.token_hex(12)}{PurePath(name).suffix.lower()}"


class Campaign(models.Model):
    """A budget, a page, and plans that mint ordinary rewards. Change one through `steps`."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PUBLISHED = "published", _("Published")
        PAUSED = "paused", _("Paused")
        # Ended early. One that runs out of days stays as it was.
        ENDED = "ended", pgettext_lazy("a campaign's state", "Ended")

    title = models.CharField(_("title"), max_length=100)
    slug = models.SlugField(
        _("address"), max_length=80, unique=True, help_text=_("The end of the campaign's link.")
    )
    rules = models.TextField(_("rules"), max_length=5000, blank=True)
    cover = models.ImageField(_("cover"), upload_to=cover_path, blank=True)
    starts_on = models.DateField(_("first day"))
    ends_on = models.DateField(_("last day"))
    budget_fen = FenField(_("budget (¥)"))
    status = models.CharField(
        _("status"), max_length=10, choices=Status.choices, default=Status.DRAFT, editable=False
    )
    published_at = models.DateTimeField(null=True, editable=False)
    ended_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("campaign")
        verbose_name_plural = _("campaigns")
        constraints = [
            models.CheckConstraint(condition=Q(ends_on__gte=F("starts_on")), name="campaign_has_days")
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.slug])

    @property
    def days(self) -> list[date]:
        return days_from(self.starts_on, self.ends_on)

    @property
    def is_over(self) -> bool:
        if self.status == self.Status.DRAFT:
            return False
        return self.status == self.Status.ENDED or self.ends_on < timezone.localdate()

    def rewards(self) -> models.QuerySet[Reward]:
        """Those made so far. Each has `minted.plan` and `minted.day`."""
        return Reward.objects.filter(minted__plan__campaign=self).order_by("opens_at", "pk")


class Plan(models.Model):
    """The terms of a reward that is made once, or on each day."""

    class Kind(models.TextChoices):
        PACKET = "redpacket", _("Red packet")
        COUPON = "coupon", _("Coupon")

    class Repeat(models.TextChoices):
        DAILY = "daily", _("Each day, for that day's reading")
        ONCE = "once", _("Once, open for the whole campaign")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="plans")
    title = models.CharField(_("title"), max_length=100)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind.choices, default=Kind.PACKET)
    repeat = models.CharField(_("repeat"), max_length=5, choices=Repeat.choices, default=Repeat.DAILY)
    at = models.TimeField(_("opens at"), null=True, blank=True, help_text=_("Empty means midnight."))
    first_day = models.DateField(_("only from"), null=True, blank=True)
    last_day = models.DateField(_("only until"), null=True, blank=True)

    class Meta:
        verbose_name = _("plan")
        verbose_name_plural = _("plans")
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def days(self) -> list[date]:
        """The days that have a reward. One that runs once belongs to the campaign's first day."""
        first, last = self.campaign.starts_on, self.campaign.ends_on
        if self.repeat == self.Repeat.ONCE:
            return [first]
        return days_from(max(first, self.first_day or first), min(last, self.last_day or last))

    def opens_at(self, day: date) -> datetime:
        return moment(day, self.at or time.min)

    def closes_at(self, day: date) -> datetime:
        return moment((self.campaign.ends_on if self.repeat == self.Repeat.ONCE else day) + DAY)


class Minted(models.Model):
    """The reward that a plan made for a day. Its unique key is why there is only one."""

    plan = models.ForeignKey(Plan, models.PROTECT, related_name="minted", db_index=False)
    day = models.DateField()
    reward = models.OneToOneField(Reward, models.PROTECT, related_name="minted")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["plan", "day"], name="one_reward_per_plan_day")]

    def __str__(self) -> str:
        return f"{self.plan} · {self.day}"
