from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from articles.models import Article, image_path
from articles.pictures.unused_files import delete_unused_files
from coupons.models import Coupon, Shop
from readingsite.core.clock import local_time, midnight
from readingsite.core.money import FenField
from readingsite.rewards.models import MOST_ASKED, Reward, protect
from redpackets.models import RedPacket

DAY = timedelta(days=1)
MOST_DAYS = 366
MOST_PLANS = 20


def days_from(first: date, last: date) -> list[date]:
    return [first + DAY * n for n in range((last - first).days + 1)]


cover_path = image_path  # The first migration names it.


def like(model: type[Reward], name: str, **changes: Any) -> Any:
    """A column with the label, limits and default that the term has on a reward."""
    field: Any = model._meta.get_field(name)
    options = field.deconstruct()[3] | changes
    options.pop("db_default", None)
    return type(field)(**options)


def editable_fields(model: type[models.Model]) -> set[str]:
    fields = (*model._meta.fields, *model._meta.many_to_many)
    return {field.name for field in fields if field.editable and not field.auto_created}


class Campaign(models.Model):
    """A budget, a page, and plans that mint ordinary rewards. Change one through `steps`."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PUBLISHED = "published", _("Published")
        PAUSED = "paused", _("Paused")
        # Ended early. One that runs out of days stays as it was.
        ENDED = "ended", pgettext_lazy("a campaign's state", "Ended")

    class State(models.TextChoices):
        """What it is called on a screen. Its stored status alone does not say."""

        DRAFT = "draft", _("Draft")
        SCHEDULED = "scheduled", _("Scheduled")
        RUNNING = "running", pgettext_lazy("a campaign's state", "Running")
        PAUSED = "paused", _("Paused")
        ENDED = "ended", pgettext_lazy("a campaign's state", "Ended")

    title = models.CharField(_("title"), max_length=100)
    slug = models.SlugField(
        _("campaign's address"), max_length=80, unique=True, help_text=_("The end of the campaign's link.")
    )
    rules = models.TextField(_("rules"), max_length=5000, blank=True)
    cover = models.ImageField(_("cover"), upload_to=image_path, blank=True)
    starts_on = models.DateField(_("first day"))
    ends_on = models.DateField(_("last day"))
    budget_fen = FenField(_("budget (¥)"))
    status = models.CharField(
        _("status"), max_length=10, choices=Status.choices, default=Status.DRAFT, editable=False
    )
    published_at = models.DateTimeField(null=True, editable=False)
    ended_at = models.DateTimeField(null=True, editable=False)
    # Rises with each edit. `version_of` reads this row alone, and would otherwise miss an edit of a plan.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = _("campaign")
        verbose_name_plural = _("campaigns")
        indexes = [models.Index(fields=["status", "ends_on"], name="campaign_by_status")]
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

    @property
    def state(self) -> "Campaign.State":
        if self.is_over:
            return self.State.ENDED
        if self.status != self.Status.PUBLISHED:
            return self.State(self.status)
        return self.State.SCHEDULED if timezone.localdate() < self.starts_on else self.State.RUNNING

    def rewards(self) -> models.QuerySet[Reward]:
        """Those made so far. Each has `minted.plan` and `minted.day`."""
        return Reward.objects.filter(minted__plan__campaign=self).order_by("opens_at", "pk")


delete_unused_files(Campaign, "cover")


class Plan(models.Model):
    """The terms of a reward that is made once, or on each day."""

    class Kind(models.TextChoices):
        PACKET = "redpacket", _("Red packet")
        COUPON = "coupon", _("Coupon")

    class Repeat(models.TextChoices):
        DAILY = "daily", _("Each day, for that day's reading")
        ONCE = "once", _("Once, open for the whole campaign")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="plans")
    kind = models.CharField(_("kind"), max_length=16, choices=Kind.choices, default=Kind.PACKET)
    repeat = models.CharField(_("repeat"), max_length=5, choices=Repeat.choices, default=Repeat.DAILY)
    at = models.TimeField(_("opens at"), null=True, blank=True, help_text=_("Empty means midnight."))
    first_day = models.DateField(_("only from"), null=True, blank=True)
    last_day = models.DateField(_("only until"), null=True, blank=True)
    added_on = models.DateField(default=timezone.localdate, editable=False)

    # A field with the name of one of a reward's is passed on to each reward that the plan makes.
    title = like(Reward, "title")
    stock = like(Reward, "stock", verbose_name=_("shares or codes"))
    listed = like(Reward, "listed")
    verified_only = like(Reward, "verified_only")
    wins_per_address = like(Reward, "wins_per_address")
    wechat_only = like(Reward, "wechat_only")
    passphrase = like(Reward, "passphrase")
    articles = models.ManyToManyField(Article, blank=True, related_name="plans", verbose_name=_("articles"))
    any_article = like(Reward, "any_article")
    each = like(Reward, "each")
    min_read_seconds = like(Reward, "min_read_seconds", blank=True)
    min_read_percent = like(Reward, "min_read_percent")
    ask_questions = like(Reward, "ask_questions")
    streak_days = like(Reward, "streak_days")

    total_fen = like(RedPacket, "total_fen", null=True, blank=True)
    split = like(RedPacket, "split")
    min_share_fen = like(RedPacket, "min_share_fen", blank=True)
    greeting = like(RedPacket, "greeting")

    amount_off_fen = like(Coupon, "amount_off_fen")
    percent_off = like(Coupon, "percent_off")
    max_discount_fen = like(Coupon, "max_discount_fen")
    min_spend_fen = like(Coupon, "min_spend_fen", blank=True)
    valid_until = like(Coupon, "valid_until")
    valid_days = like(Coupon, "valid_days")
    description = like(Coupon, "description")
    shops = models.ManyToManyField(
        Shop,
        blank=True,
        related_name="plans",
        verbose_name=_("shops"),
        help_text=_("With none chosen, it can be used at every shop."),
    )

    class Meta:
        verbose_name = _("plan")
        verbose_name_plural = _("plans")
        default_permissions = ()
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="coupon") | Q(total_fen__isnull=False), name="planned_packet_has_total"
            ),
            models.CheckConstraint(condition=Q(min_read_percent__lte=100), name="plan_percent_fits"),
            models.CheckConstraint(condition=Q(ask_questions__lte=MOST_ASKED), name="plan_questions_fit"),
        ]

    def __str__(self) -> str:
        return self.title

    def with_campaign(self) -> str:
        return _("“%(plan)s”, in the campaign “%(campaign)s”") % {"plan": self, "campaign": self.campaign}

    @property
    def has_begun(self) -> bool:
        return bool(self.pk) and self.minted.exists()

    @property
    def days(self) -> list[date]:
        """The days that have a reward. One that runs once belongs to the campaign's first day."""
        first, last = self.campaign.starts_on, self.campaign.ends_on
        if self.is_once:
            return [first]
        return days_from(max(first, self.first_day or first), min(last, self.last_day or last))

    def opens_at(self, day: date) -> datetime:
        return local_time(day, self.at or time.min)

    def closes_at(self, day: date) -> datetime:
        return midnight((self.campaign.ends_on if self.is_once else day) + DAY)

    def last_day_to_claim(self) -> date:
        """For one that runs once. Nobody should win a code that has already expired."""
        expires_on = None if self.is_packet else self.valid_until
        return min(self.campaign.ends_on, expires_on or date.max)

    def days_to_come(self) -> list[date]:
        """The days whose reward has yet to be made, and still can be."""
        if self.campaign.status == Campaign.Status.ENDED:
            return []
        now = timezone.now()
        made = {row.day for row in self.minted.all()} if self.pk else set()
        return [day for day in self.days if day not in made and now < self.closes_at(day)]

    @property
    def is_once(self) -> bool:
        return self.repeat == self.Repeat.ONCE

    @property
    def is_packet(self) -> bool:
        return self.kind == self.Kind.PACKET

    @property
    def model(self) -> type[Reward]:
        return RedPacket if self.is_packet else Coupon

    @property
    def cost_fen(self) -> int:
        """What each of its rewards takes from the budget. The site pays no money for a coupon."""
        return self.total_fen if self.is_packet else 0

    @cached_property
    def links(self) -> dict[str, list[Any]]:
        """Its articles and shops. Assign this to check a plan before it is saved."""
        return {"articles": list(self.articles.all()), "shops": list(self.shops.all())}

    def terms(self) -> dict[str, Any]:
        """What its rewards have in common, by their fields' names."""
        names = editable_fields(Plan) & editable_fields(self.model)
        terms = {
            name: self.links[name] if name in self.links else getattr(self, name) for name in sorted(names)
        }
        if len(terms["articles"]) == 1 and not self.each:
            terms["article"] = terms.pop("articles")[0]
        return terms

    def terms_on(self, day: date) -> dict[str, Any]:
        times = {
            "opens_at": self.opens_at(day),
            "closes_at": self.closes_at(day),
            "read_since": midnight(day),
        }
        return self.terms() | times


# Losing one unnoticed would shorten a series, or let every shop take a coupon.
for _link in (Plan.articles, Plan.shops):
    protect(_link, named_by=Plan.with_campaign)


class Minted(models.Model):
    """The reward that a plan made for a day. Its unique key is why there is only one."""

    plan = models.ForeignKey(Plan, models.PROTECT, related_name="minted", db_index=False)
    day = models.DateField()
    reward = models.OneToOneField(Reward, models.PROTECT, related_name="minted")
    # Resuming the campaign must leave alone a reward that an editor paused by itself.
    paused_with_campaign = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("reward")
        verbose_name_plural = _("rewards")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["plan", "day"], name="one_reward_per_plan_day")]

    def __str__(self) -> str:
        return f"{self.plan} · {self.day}"
