import secrets
import string
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop, pgettext_lazy

from articles.models import Article
from articles.questions import MOST_ASKED, TRIES
from readingsite.accounts.models import lasting_link
from readingsite.core.clock import MILLISECOND
from readingsite.core.money import FenField
from readingsite.core.outcomes import Text
from readingsite.core.text import fold, fold_groups
from readingsite.rewards.guard import ADDRESS_KEY_LENGTH, MOST_WINS_PER_ADDRESS
from readingsite.rewards.requirement import Requirement
from readingsite.rewards.states import RewardState

# What the API and events call each `Reward.kind`.
KINDS = {"redpacket": "red-packet", "coupon": "coupon"}
MOST_FEN_A_SHARE = 20_000
CODE_LENGTH_LIMIT = 64
MOST_ARTICLES = 50
MOST_STREAK_DAYS = 366
PASSPHRASE_LIMIT = 60
# As `Reward.asks_reading`.
ASKS_READING = Q(min_read_seconds__gt=0) | Q(min_read_percent__gt=0)


# What a unit holds: (amount_fen, None) for a share, (None, code) for a code.
Worth = tuple[int | None, str | None]


def new_public_id() -> str:
    """Unguessable, since it is all that guards a link-only reward."""
    return "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(16))


def fold_passphrase(text: str) -> str:
    """Readers hear it, so they cannot know its punctuation."""
    return "".join(each for each in fold(text) if unicodedata.category(each)[0] not in "PZ")


def naming(article: Article) -> Q:
    """For the rewards that name this article, alone or among several. Those for any article do not."""
    sets = Reward.articles.through.objects.filter(article=article).values("reward")
    return Q(article=article) | Q(pk__in=sets)


class RewardQuerySet(models.QuerySet[Any]):
    def with_state(self) -> Self:
        """Adds what `Reward.state` reads."""
        free = Unit.objects.filter(reward=OuterRef("pk"), state=Unit.State.FREE)
        return self.annotate(any_free=Exists(free), all_paused=Exists(Pause.objects.all()))

    def for_pages(self) -> models.QuerySet[Any]:
        """Rewards of every kind, with all that the pages read, in one query."""
        kinds = [link.name for link in Reward._meta.related_objects if link.parent_link]
        whole = self.select_related("article", *kinds).defer("article__body")
        return whole.with_state().order_by("-any_free", "-pk")

    def listed(self) -> models.QuerySet[Any]:
        """What can be won now comes first, then what is paused, what opens soonest, and what is gone."""
        now = timezone.now()
        unclosed = Q(closes_at=None) | Q(closes_at__gt=now)
        running = self.for_pages().filter(unclosed, listed=True, status__in=Reward.RUNNING)
        opening = Case(When(opens_at__gt=now, then="opens_at"))
        paused = Case(When(status=Reward.Status.PAUSED, then=1), default=0)
        return running.order_by("-any_free", opening.asc(nulls_first=True), paused, "-pk")


class Reward(models.Model):
    """What red packets and coupons share. Change one through `lifecycle` and `stock`, never by save()."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PREPARING = "preparing", _("Preparing")
        LIVE = "live", pgettext_lazy("a reward's status", "Live")
        PAUSED = "paused", _("Paused")
        CLOSED = "closed", _("Closed")

    RUNNING = (Status.LIVE, Status.PAUSED)
    # The rest are the terms that readers were promised.
    EDITABLE_ONCE_PUBLISHED: ClassVar[tuple[str, ...]] = ("title", "listed", "closes_at")

    public_id = models.CharField(max_length=16, unique=True, default=new_public_id, editable=False)
    kind = models.CharField(max_length=16, editable=False)
    title = models.CharField(_("title"), max_length=100)
    status = models.CharField(
        _("status"),
        max_length=10,
        choices=Status.choices,
        default=Status.DRAFT,
        editable=False,
        db_index=True,
    )
    listed = models.BooleanField(
        _("listed"), default=True, help_text=_("Otherwise only those who have the link can find it.")
    )
    opens_at = models.DateTimeField(
        _("opens"), null=True, blank=True, help_text=_("Empty means on publishing.")
    )
    closes_at = models.DateTimeField(_("closes"), null=True, blank=True)
    article = models.ForeignKey(
        Article, models.PROTECT, null=True, blank=True, related_name="rewards", verbose_name=_("article")
    )
    articles = models.ManyToManyField(
        Article,
        blank=True,
        related_name="set_rewards",
        verbose_name=_("several articles"),
        help_text=_("In place of one article. Their reading time is added up."),
    )
    # Whether `articles` has any, so that a constraint can tell, and other rewards need no query for them.
    has_articles = models.BooleanField(default=False, db_default=False, editable=False)
    any_article = models.BooleanField(_("any article counts"), default=False, db_default=False)
    each = models.BooleanField(
        _("each of them"),
        default=False,
        db_default=False,
        help_text=_("A series: the seconds must be read on every one of the several articles."),
    )
    read_since = models.DateTimeField(
        _("count reading from"),
        null=True,
        blank=True,
        help_text=_("Only readings opened from this time on count."),
    )
    since_publishing = models.BooleanField(
        _("count reading from publishing"),
        default=False,
        db_default=False,
        help_text=_("Unless you give a time. With neither, all earlier reading counts too."),
    )
    streak_days = models.PositiveSmallIntegerField(
        _("days in a row"),
        default=0,
        db_default=0,
        blank=True,
        validators=[MaxValueValidator(MOST_STREAK_DAYS)],
        help_text=_("A streak: the seconds must be read on each of this many days in a row. 0 means none."),
    )
    passphrase = models.CharField(
        _("pass-phrase"),
        max_length=PASSPHRASE_LIMIT,
        blank=True,
        default="",
        db_default="",
        help_text=_("Readers must type it to win. Case, width and spaces do not matter."),
    )
    min_read_seconds = models.PositiveIntegerField(
        _("seconds to read first"), default=0, validators=[MaxValueValidator(86_400)]
    )
    min_read_percent = models.PositiveSmallIntegerField(
        _("share of the text to read (%)"),
        default=0,
        db_default=0,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text=_("At a believable pace. Of each article in a series, and otherwise of at least one."),
    )
    ask_questions = models.PositiveSmallIntegerField(
        _("questions to ask"),
        default=0,
        db_default=0,
        blank=True,
        validators=[MaxValueValidator(MOST_ASKED)],
        help_text=_("Up to 5, drawn from the article's own. All must be right, within two tries."),
    )
    wechat_only = models.BooleanField(_("WeChat accounts only"), default=False)
    verified_only = models.BooleanField(
        _("verified accounts only"),
        default=False,
        db_default=False,
        help_text=_(
            "By a phone number, WeChat or a host's word. "
            "Without this, one person can sign up many times and take it all."
        ),
    )
    # Null until publishing puts the default in its place.
    wins_per_address = models.PositiveSmallIntegerField(
        _("most wins from one network address"),
        default=None,
        db_default=0,
        null=True,
        blank=True,
        validators=[MaxValueValidator(MOST_WINS_PER_ADDRESS)],
        help_text=_(
            "Empty means a twentieth of the stock, from 5 to 1,000, unless it is for verified accounts only. "
            "0 means no limit: use it if your readers are all in one office or campus."
        ),
    )
    # A packet's shares or a coupon's codes, less any that an editor withdrew. Grabs never change it.
    stock = models.PositiveIntegerField(_("stock"))
    # Units still to mint (above 0) or to withdraw (below 0) before the rows match `stock`.
    pending = models.IntegerField(default=0, editable=False, db_index=True)
    stocked_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    # Set once closing has returned every free unit.
    closed_at = models.DateTimeField(_("closed"), null=True, editable=False, db_index=True)

    objects = RewardQuerySet.as_manager()

    class Meta:
        verbose_name = _("reward")
        verbose_name_plural = _("rewards")
        default_permissions = ()
        permissions = [("pause_all", gettext_noop("Can pause and resume every reward"))]
        constraints = [
            models.CheckConstraint(
                condition=Q(opens_at=None) | Q(closes_at=None) | Q(closes_at__gt=F("opens_at")),
                name="reward_opens_before_closing",
            ),
            models.CheckConstraint(
                condition=Q(min_read_seconds=0, min_read_percent=0)
                | Q(article__isnull=False)
                | Q(has_articles=True)
                | Q(any_article=True),
                name="reward_reading_has_article",
            ),
            models.CheckConstraint(
                condition=Q(has_articles=False, any_article=False)
                | Q(article=None) & (Q(has_articles=False) | Q(any_article=False)),
                name="reward_names_articles_one_way",
            ),
            models.CheckConstraint(
                condition=Q(each=False) | Q(has_articles=True, streak_days=0) & ASKS_READING,
                name="reward_series_has_articles",
            ),
            models.CheckConstraint(
                condition=Q(streak_days=0) | Q(streak_days__lte=MOST_STREAK_DAYS) & ASKS_READING,
                name="reward_streak_has_seconds",
            ),
            models.CheckConstraint(condition=Q(min_read_percent__lte=100), name="reward_percent_fits"),
            models.CheckConstraint(
                condition=Q(ask_questions=0) | Q(ask_questions__lte=MOST_ASKED, article__isnull=False),
                name="reward_questions_have_article",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.kind = self.kind or str(self._meta.model_name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse(self.kind, args=[self.public_id])

    def clean(self) -> None:
        if self.opens_at and self.closes_at and self.closes_at <= self.opens_at:
            raise ValidationError({"closes_at": _("It must close after it opens.")})
        if fault := next(self._requirement_faults(), None):
            raise ValidationError(dict([fault]))

    def _requirement_faults(self) -> Iterator[tuple[str, Text]]:
        ways = bool(self.article_id) + self.has_articles + self.any_article
        if (self.asks_reading or self.ask_questions) and not ways:
            yield "article", _("Choose the article that must be read first.")
        if ways > 1:
            yield "article", _("Choose one article, several articles or any article, but only one of these.")
        if self.each and not self.has_articles:
            yield "each", _("A series needs its articles.")
        if self.each and self.streak_days:
            yield "streak_days", _("A reward can ask for a series or a streak, but not both.")
        if self.ask_questions and not self.article_id:
            yield "ask_questions", _("Questions can be asked only of a reward for one article.")
        if not self.asks_reading and (self.streak_days or self.has_articles or self.any_article):
            yield "min_read_seconds", _("Say how many seconds must be read.")
        if self.passphrase and not fold_passphrase(self.passphrase):
            yield "passphrase", _("The pass-phrase has nothing that a reader could type.")
        # A published reward may be made to close early.
        if self.status != self.Status.DRAFT or not (self.read_since and self.closes_at):
            return
        if self.read_since >= self.closes_at:
            yield "read_since", _("It would close before any reading counted.")
        days = (
            timezone.localdate(self.closes_at - MILLISECOND) - timezone.localdate(self.read_since)
        ).days + 1
        if (self.streak_days or 0) > days:
            reason = _(
                "A streak of %(streak)s days does not fit: reading counts on only %(days)s before it closes."
            )
            yield "streak_days", reason % {"streak": self.streak_days, "days": days}

    @property
    def asks_reading(self) -> bool:
        return bool(self.min_read_seconds or self.min_read_percent)

    @property
    def asks_passphrase(self) -> bool:
        return bool(self.passphrase)

    @cached_property
    def to_read(self) -> list[Article]:
        """The articles that it names, published or not, oldest first."""
        if not self.has_articles:
            return [self.article] if self.article else []
        return sorted(
            self.articles.defer("body"), key=lambda a: (not a.published_at, a.published_at or 0, a.pk)
        )

    @property
    def is_read_on_a_host(self) -> bool:
        return any(each.is_read_on_a_host for each in self.to_read)

    @property
    def lacks_articles(self) -> bool:
        """Whether it cannot be unlocked until an article is published."""
        hidden = (
            [not each.is_published for each in self.to_read]
            if self.asks_reading or self.ask_questions
            else []
        )
        return any(hidden) and (self.each or all(hidden))

    @cached_property
    def requirement(self) -> Requirement:
        rest = (self.read_since, self.streak_days, self.min_read_percent)
        if self.article_id:  # A grab's partial row has all that this reads.
            return Requirement(self.min_read_seconds, {self.article_id: None}, False, *rest)
        slugs = {each.pk: each.slug if each.is_published else None for each in self.to_read}
        return Requirement(self.min_read_seconds, slugs, self.each, *rest)

    @property
    def specific(self) -> Any:
        """The RedPacket or Coupon."""
        return getattr(self, self.kind) if type(self) is Reward else self

    def state_at(self, now: datetime, *, all_paused: bool = False, any_free: bool = True) -> RewardState:
        """Makes no query. lua/peek.lua asks the same in the same order."""
        if self.status in (self.Status.DRAFT, self.Status.PREPARING):
            return RewardState(self.status)
        if self.status == self.Status.CLOSED or (self.closes_at and now >= self.closes_at):
            return RewardState.CLOSED
        if self.status == self.Status.PAUSED or all_paused:
            return RewardState.PAUSED
        if self.opens_at and now < self.opens_at:
            return RewardState.SCHEDULED
        return RewardState.LIVE if any_free else RewardState.SOLD_OUT

    @property
    def state(self) -> RewardState:
        """At this moment. It costs a query unless the reward came through `with_state`."""
        known: Any = self if hasattr(self, "any_free") else Reward.objects.with_state().get(pk=self.pk)
        return known.state_at(timezone.now(), all_paused=known.all_paused, any_free=known.any_free)

    def campaign_is_paused(self) -> bool:
        return Reward.objects.filter(pk=self.pk, minted__plan__campaign__status="paused").exists()

    def stock_of_a_copy(self) -> int:
        return self.stock

    def why_not_ready(self) -> str:
        """What a draft lacks before it can be published, if anything."""
        return ""

    def prepare_to_publish(self) -> int:
        """Fills in the kind's own defaults, and returns how many units publishing must mint."""
        return self.stock

    def log_terms(self) -> str:
        """What it is worth, for the action log."""
        raise NotImplementedError

    def new_units(self, count: int) -> Iterator[Worth]:
        """The last `count` units, given those already in SQL."""
        raise NotImplementedError


def protect(link: Any, *, named_by: Callable[[Any], object] = str) -> None:
    """Nothing that is chosen in this many-to-many can be deleted. The admin names who chose it."""
    through, owner = link.through, link.field.model._meta
    through._meta.get_field(link.rel.model._meta.model_name).remote_field.on_delete = models.PROTECT
    through._meta.verbose_name = owner.verbose_name
    through.__str__ = lambda row: str(named_by(getattr(row, owner.model_name)))


# As with `article`: deleting one of a series would change what readers were promised.
protect(Reward.articles)


class Unit(models.Model):
    """One share or one code. Won and returned are for good; a withdrawn one is free again if stock rises."""

    class State(models.TextChoices):
        FREE = "free", _("Free")
        WON = "won", _("Won")
        RETURNED = "returned", _("Returned at closing")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    reward = models.ForeignKey(
        Reward, models.CASCADE, related_name="units", db_index=False, verbose_name=_("reward")
    )
    state = models.CharField(_("state"), max_length=10, choices=State.choices, default=State.FREE)
    amount_fen = FenField(_("amount"), null=True, blank=True)
    code = models.CharField(_("code"), max_length=CODE_LENGTH_LIMIT, null=True, blank=True, unique=True)
    # The code however it is typed. Null for a code whose twin, such as AB12 for AB-12, was stored before it.
    code_key = models.CharField(
        max_length=CODE_LENGTH_LIMIT, null=True, blank=True, unique=True, editable=False
    )
    reader = lasting_link(_("reader"), blank=True, db_index=False)
    won_at = models.DateTimeField(_("won at"), null=True, blank=True)
    won_on = models.DateField(null=True, blank=True)
    # The reader's nth win of that local day. Being unique, it holds the daily limit without a lock.
    place_in_day = models.PositiveIntegerField(null=True, blank=True)
    channel = models.CharField(_("channel"), max_length=32, blank=True)
    address = models.GenericIPAddressField(_("address"), null=True, blank=True)
    # From 1 to the reward's `wins_per_address`, if it has one.
    place_at_address = models.PositiveSmallIntegerField(null=True, blank=True)
    # Keeps that place taken if the address is erased or forgotten. Closing the reward clears it.
    address_key = models.CharField(  # noqa: DJ001
        max_length=ADDRESS_KEY_LENGTH, null=True, blank=True, editable=False
    )
    # Set by the win's own UPDATE, and cleared when `work` has made its `reward.won` event.
    event_due = models.BooleanField(null=True, editable=False, db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["reward", "state"], name="unit_by_state")]
        constraints = [
            models.UniqueConstraint(fields=["reward", "reader"], name="one_unit_per_reader"),
            models.UniqueConstraint(fields=["reader", "won_on", "place_in_day"], name="one_win_per_place"),
            # It is also the index of addresses, so a win with no cap writes to no further index.
            models.UniqueConstraint(
                fields=["address", "reward", "place_at_address"], name="one_win_per_place_at_address"
            ),
            models.UniqueConstraint(
                fields=["address_key", "place_at_address"], name="one_win_per_keyed_place"
            ),
            models.CheckConstraint(
                condition=Q(state="won", reader__isnull=False, won_at__isnull=False)
                | Q(state__in=["free", "returned", "withdrawn"], reader=None),
                name="unit_has_holder_if_won",
            ),
            models.CheckConstraint(
                condition=Q(code=None, amount_fen__isnull=False, amount_fen__range=(1, MOST_FEN_A_SHARE))
                | Q(code__isnull=False, amount_fen=None),
                name="unit_is_share_or_code",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.reward} #{self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.code and (self._state.adding or self.code_key):
            self.code_key = fold_groups(self.code)
        super().save(*args, **kwargs)


class Reversal(models.Model):
    """Takes a win back. The unit stays its holder's, so it is never handed out again."""

    unit = models.OneToOneField(Unit, models.PROTECT, related_name="reversal")
    # The part of a share that had already left the wallet, and so was not taken back.
    kept_fen = FenField(default=0)
    reason = models.CharField(_("reason"), max_length=200)
    reversed_at = models.DateTimeField(_("reversed at"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("reversal")
        verbose_name_plural = _("reversals")
        default_permissions = ("add",)

    def __str__(self) -> str:
        return str(self.unit)


class Try(models.Model):
    """One set of answers to a reward's questions. Its place is why a reader has only two, in any race."""

    reward = models.ForeignKey(Reward, models.CASCADE, related_name="tries", db_index=False)
    # It outlives the account, so that signing up again brings no fresh tries.
    reader = lasting_link(_("reader"))
    place = models.PositiveSmallIntegerField()
    is_right = models.BooleanField()
    # A fingerprint, by which the same answers are known when they come again.
    answers = models.CharField(max_length=16, blank=True)
    # Fingerprints of the questions that were answered wrongly. Correcting them all gives the try back.
    missed = models.CharField(max_length=100, blank=True)
    tried_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["reward", "reader", "place"], name="one_try_per_place"),
            models.CheckConstraint(
                condition=Q(place__range=(1, TRIES), reader__isnull=False), name="try_has_a_place"
            ),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"


class Pause(models.Model):
    """While this table has its one row, every reward is paused."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    paused_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_pause")]

    def __str__(self) -> str:
        return str(_("All rewards"))
